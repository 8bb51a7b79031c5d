import type { TaskSummary } from '../../core/model.ts';
import { excerpt, plural } from '../../core/text.ts';
import { describeStatus } from '../activity/describe.ts';
import type { App } from '../app.ts';
import { familyOf, isEpic, isUnattended, unfinishedSubtasks } from '../epics/family.ts';
import { landingDetail, summariseLanding } from '../landing/landing.ts';
import { messagingOf } from '../messages/address.ts';
import { projectOf } from '../projects/project.ts';
import { summariseConflicts } from '../radar/radar.ts';
import { isOccupied, schedulingDetail } from '../scheduling/holds.ts';
import { servicesOf } from '../services/state.ts';
import { logOf } from '../setup/steps.ts';
import { isLost, isMissing, type Task } from './task.ts';

/** What matters more than the agent's own last word. */
function workspaceDetail(task: Task, missing: boolean, lost: boolean): string | null {
  const { setup, status } = task;
  if (task.creating) return 'Checking out';
  if (missing) return 'Its worktree is gone';
  if (lost) return 'Stopped with tmux';
  if (status.isSettingUp && status.activity === 'starting') return `Set-up: ${excerpt(setup?.detail ?? '', 200)}`;
  const isResting = status.activity === 'stopped' || status.activity === 'idle';
  return setup?.state === 'failed' && isResting ? `Set-up failed: ${excerpt(setup.detail, 200)}` : null;
}

function summariseEpic(app: App, task: Task): TaskSummary['epic'] {
  if (!isEpic(app, task)) return null;
  const total = familyOf(app).childrenOf(task).length;
  return { done: total - unfinishedSubtasks(app, task).length, total, unattended: isUnattended(app, task) };
}

/** Once its subtasks have begun, they say more than its planner's last word. */
function epicDetail(task: Task, epic: TaskSummary['epic']): string | null {
  const isResting = !isOccupied(task) && task.status.activity !== 'error';
  if (!isResting || task.stage === 'backlog') return null;
  if (task.wrapUp?.action === 'land') return 'Asks to land';
  return epic?.total ? `${epic.done} of ${plural(epic.total, 'subtask')} done` : null;
}

export function summarise(app: App, task: Task): TaskSummary {
  const { id, title, stage, branch, base, agent, model, permissionMode, parent, status } = task;
  const { archived, pinned, unseen, contextUsed, changes, createdAt } = task;
  const [described, missing, lost] = [describeStatus(status), isMissing(task), isLost(app, task)];
  const landing = app.landings.get(id);
  const epic = summariseEpic(app, task);
  return {
    ...{ id, title, project: projectOf(app, task).name, stage },
    ...{
      ...described,
      detail:
        landingDetail(app, task) ??
        workspaceDetail(task, missing, lost) ??
        schedulingDetail(app, task) ??
        epicDetail(task, epic) ??
        described.detail,
    },
    ...{ branch, base, worktree: archived ? null : task.worktree, pane: app.servers.agentPane(task)?.pane.id ?? null },
    ...{ agent, model, permissionMode, parent, host: null, archived, pinned, unseen },
    ...{ tag: task.tag, plan: task.plan, after: task.after, epic, queued: !!task.queued, problem: task.problem },
    attempt: task.attempt?.group ?? null,
    ...{ access: task.access, ...messagingOf(app, task) },
    subagents: status.subagents.length,
    backgroundShells: status.backgroundShells,
    // How an agent exits when bough ends it is no failure of its own.
    ...{ contextUsed, changes, exitCode: status.stopping ? null : status.exitCode, createdAt, missing, lost },
    setup: task.setup && { ...task.setup, log: logOf(app, task, 'setup') },
    landing: landing ? summariseLanding(app, landing) : null,
    services: servicesOf(app, task),
    conflicts: summariseConflicts(app, task),
  };
}
