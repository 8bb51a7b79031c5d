import { type Caller, callingAgent, ORCHESTRATOR } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { isLooserThan, type PermissionMode } from '../../core/model.ts';
import { KNOWN_AGENTS } from '../../drivers/agents/registry.ts';
import { Git } from '../../drivers/git/git.ts';
import { listBranches, localBranch } from '../../drivers/git/repository.ts';
import type { App } from '../app.ts';
import type { Project } from '../projects/project.ts';
import { labelOf, type Task } from '../tasks/task.ts';
import { bypassesPermissions, withoutPermissionArgs, withoutPermissionFlags } from './bypass.ts';

interface Choice {
  agent?: string;
  model?: string;
  permissionMode?: PermissionMode;
  agentArgs?: string[];
  access?: boolean;
}

/** The loosest mode that this agent may give a task: its own, and never one that bypasses permissions. */
function ceilingOf(app: App, agent: number): PermissionMode {
  const own = app.tasks.get(agent);
  const reported = own?.run?.mode;
  const mode = own?.permissionMode ?? (reported && isLooserThan(reported, 'default') ? reported : 'default');
  return mode === 'bypassPermissions' ? 'auto' : mode;
}

/** Keeps an agent from giving a task more freedom than it has itself. Returns the permission mode to use. */
export function checkAgentChoice(app: App, caller: Caller, choice: Choice): PermissionMode | undefined {
  const agent = callingAgent(caller);
  if (agent === null) return choice.permissionMode;
  const ceiling = ceilingOf(app, agent);
  if (choice.permissionMode && isLooserThan(choice.permissionMode, ceiling)) {
    throw new BoughError(`An agent may not choose a permission mode looser than ${ceiling}.`);
  }
  const allowed = [...KNOWN_AGENTS, withoutPermissionFlags(app.tasks.get(agent)?.agent ?? '')];
  if (choice.agentArgs?.length || choice.model?.startsWith('-') || (choice.agent && !allowed.includes(choice.agent))) {
    throw new BoughError('An agent may not choose the command line of another; ask the user to.');
  }
  if (choice.access !== undefined) throw new BoughError("An agent may not change a task's access; ask the user to.");
  return choice.permissionMode ?? ceiling;
}

/** Keeps an agent's new task out of the person's checkout, branches and sight. */
export async function checkAgentPlace(
  app: App,
  caller: Caller,
  project: Project,
  { worktree, branch, focus }: { worktree: boolean; branch?: string; focus?: boolean },
): Promise<void> {
  const agent = callingAgent(caller);
  if (agent === null) return;
  if (focus) throw new BoughError("An agent may not move the user's focus; leave out --focus.");
  if (!worktree && app.tasks.get(agent)?.usesWorktree !== false) {
    throw new BoughError("An agent may not start a task in the project's own checkout; leave out --no-worktree.");
  }
  if (branch && localBranch(await listBranches(new Git(project.path, caller.env)), branch)) {
    throw new BoughError(`An agent may not put a task on an existing branch; pass --base ${branch} to start from it.`);
  }
}

/** Who made a task, who made that one, and so on. */
function makersOf(app: App, task: Task | undefined): number[] {
  return task?.createdBy ? [task.createdBy, ...makersOf(app, app.tasks.get(task.createdBy))] : [];
}

/** Tasks are counted under the one that a person made, so that no branching gets round the limit. */
export function checkAgentLimits(app: App, caller: Caller): void {
  const agent = callingAgent(caller);
  if (agent === null) return;
  const { maxDepth, maxTasks } = app.settings.user().agents;
  const line = [agent, ...makersOf(app, app.tasks.get(agent))];
  if (line.length > maxDepth) {
    throw new BoughError(`Tasks made by agents go ${maxDepth} deep at most (agents.maxDepth); do this one yourself.`);
  }
  const root = line.at(-1);
  const made = app.tasks.all().filter((task) => !task.archived && makersOf(app, task).at(-1) === root);
  if (made.length < maxTasks) return;
  const owner = root === ORCHESTRATOR ? 'the orchestrator' : `task ${root}`;
  throw new BoughError(
    `The limit of ${maxTasks} made by agents under ${owner} is reached (agents.maxTasks); ask the user to land or remove some.`,
  );
}

/** Holds a task just recorded to what its maker may have, whatever the defaults or a fork's source gave it. */
export function confine(app: App, task: Task): void {
  if (task.createdBy === null) return;
  const [mode, ceiling] = [task.permissionMode, ceilingOf(app, task.createdBy)];
  app.tasks.update(task, {
    agent: withoutPermissionFlags(task.agent),
    agentArgs: withoutPermissionArgs(task.agentArgs),
    permissionMode: mode && !isLooserThan(mode, ceiling) ? mode : ceiling,
  });
}

/** Editing needs no permission, so it must be no way to put words to an agent that a message could not reach. */
export function checkAgentEdit(
  app: App,
  caller: Caller,
  task: Task,
  edits: Choice & Partial<Record<'prompt' | 'plan' | 'title', string>>,
): void {
  const agent = callingAgent(caller);
  checkAgentChoice(app, caller, edits);
  if (agent === null || agent === task.id) return;
  if (bypassesPermissions(task)) {
    throw new BoughError(`An agent may not edit ${labelOf(task)}, which bypasses permissions; ask the user to.`);
  }
  // Until it has begun, a title may become its prompt.
  const words = edits.prompt ?? edits.plan ?? (task.run ? undefined : edits.title);
  if (words !== undefined && task.createdBy === null) {
    throw new BoughError(`An agent may not change what the user wrote for ${labelOf(task)}.`);
  }
}
