import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { poll } from '../../core/async.ts';
import type { Caller } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { taskDirectory } from '../../core/paths.ts';
import { shellWords } from '../../core/shell.ts';
import { agentFor } from '../../drivers/agents/registry.ts';
import { writeAtomically } from '../../drivers/files.ts';
import type { Pane } from '../../drivers/mux/layout.ts';
import { showIconByDefault } from '../../drivers/mux/tmux/indicators.ts';
import { openPane, type PanePlace, paneEnvironment, tagPane, untagPane } from '../../drivers/mux/tmux/panes.ts';
import { SIDEBAR_TITLE } from '../../drivers/mux/tmux/sidebar.ts';
import { isChildless } from '../../drivers/process-table.ts';
import { bypassesPermissions } from '../access/bypass.ts';
import { watchStartup } from '../activity/liveness.ts';
import type { App } from '../app.ts';
import { fillTemplate, firstPrompt } from '../epics/prompts.ts';
import { withOriginNote } from '../messages/wording.ts';
import { configOf, projectOf } from '../projects/project.ts';
import { readyConversation } from '../rest/conversation.ts';
import { assignPorts } from '../services/ports.ts';
import { openSetupPane, startCompanions } from '../setup/companions.ts';
import { pendingSetup } from '../setup/steps.ts';
import { placeWindow } from '../windows/placement.ts';
import type { Server } from '../windows/servers.ts';
import { promptFile, taskVariables } from './environment.ts';
import { UNTITLED } from './naming.ts';
import { directoryOf, isLost, labelOf, type Task } from './task.ts';

const SHELL_BUSY_MS = 500;
const SHELL_PROFILE_MS = 1500;

/** Starts the task's agent, in its conversation if it has one. The caller holds the task's turn in `taskQueue`. */
export async function launchAgent(app: App, task: Task, caller: Caller): Promise<void> {
  const token = randomBytes(6).toString('hex');
  const config = configOf(app, task);
  const parent = task.origin && app.tasks.get(task.origin.task);
  const [resume] = await Promise.all([readyConversation(app, task), assignPorts(app, task)]);
  const forkOf = !resume && parent ? await readyConversation(app, parent) : null;
  const { text: prompt, permissionMode } = firstPrompt(app, task);
  const setup = pendingSetup(app, task);
  const isSettingUp = !!setup && config.waitForSetup !== false;
  const isNewWindow = !app.servers.panesOf(task).some(({ pane }) => pane.role !== 'service');
  await inTaskPane(app, task, caller, async (server, place) => {
    const { driver, argv } = agentFor(task.agent, task.agentArgs);
    const directory = taskDirectory(app.paths, task.id);
    const { transcript } = task.status;
    const hasPrompt = !task.wasPrompted && !resume && !!prompt.trim();
    const session = place.kind === 'window' ? place.session : app.servers.agentPane(task)?.window.sessions[0];
    const needsEnv = !!driver.conversation && !!server.layout.pid;

    writeAtomically(promptFile(app, task), withOriginNote(app, task, prompt));
    const launch = driver.launch({
      argv,
      paths: app.paths,
      directory,
      cwd: directoryOf(app, task),
      env: needsEnv ? await paneEnvironment(server.tmux, session) : caller.env,
      promptFile: hasPrompt ? promptFile(app, task) : null,
      resume,
      fork: forkOf && task.origin ? { sessionId: forkOf, from: task.origin.directory } : null,
      note: task.title === UNTITLED ? fillTemplate(app, task, 'untitled') : undefined,
      attribution: config.attribution ?? 'default',
      model: task.model,
      permissionMode,
      mayBypass: task.createdBy === null || bypassesPermissions(task),
    });
    const script = [
      `export PATH=${shellWords(task.searchPath)}`,
      // Given a directory that is gone, tmux quietly starts somewhere else.
      `cd ${shellWords(directoryOf(app, task))} || exit`,
      ...(isSettingUp ? [`${shellWords(...setup)} || exit`] : []),
      launch.command,
    ];
    writeAtomically(join(directory, 'launch'), `${script.join('\n')}\n`);

    // Stored first: the agent's reports can arrive before tmux has answered.
    app.tasks.update(task, {
      run: { token, socket: server.tmux.socket, isResumed: !!resume },
      stage: task.stage === 'backlog' ? 'running' : task.stage,
      queued: null,
      problem: null,
      contextUsed: resume ? task.contextUsed : null,
    });
    const hasHooks = !!driver.conversation;
    const resumed = resume && transcript ? { transcript } : {};
    app.tracker.apply(task, {
      type: 'launch',
      sessionId: launch.sessionId,
      hasHooks,
      hasPrompt,
      isSettingUp,
      ...resumed,
    });
    return ['/bin/sh', join(app.paths.stubs, 'agent'), join(directory, 'launch'), token];
  }).catch((error) => {
    if (task.run?.token === token) app.tracker.apply(task, { type: 'exit', code: null });
    throw error;
  });
  watchStartup(app, task);
  const opening = setup ? !isSettingUp && openSetupPane(app, task, setup) : isNewWindow && startCompanions(app, task);
  if (opening) await opening.catch((error) => app.log.error(`Opening the panes of task ${task.id}`, error));
}

/** Gives a task whose agent is not running a window again, with a shell in it. */
export function launchShell(app: App, task: Task, caller: Caller): Promise<void> {
  return inTaskPane(app, task, caller, async (server) => {
    app.tasks.update(task, { run: { token: '', socket: server.tmux.socket, isResumed: false } });
    return ['/bin/sh', join(app.paths.stubs, 'shell')];
  });
}

/** Runs the command that `prepare` returns in the task's pane, making the window if it has none. */
async function inTaskPane(
  app: App,
  task: Task,
  caller: Caller,
  prepare: (server: Server, place: PanePlace) => Promise<string[]>,
): Promise<void> {
  const cwd = directoryOf(app, task);
  if (!existsSync(cwd)) throw new BoughError(`The directory of ${labelOf(task)} is gone: ${cwd}`);
  const wasLost = isLost(app, task);
  const server = app.servers.agentPane(task)?.server ?? app.servers.of(caller);
  await server.exclusively(async () => {
    const old =
      app.servers.agentPane(task)?.pane ?? (wasLost ? await resurrectedPane(app, server, cwd, caller) : undefined);
    const place: PanePlace = old
      ? { kind: (await isFree(old, task)) ? 'replacing' : 'beside', pane: old.id }
      : placeWindow(app, server, projectOf(app, task), task.title, caller);
    const argv = await prepare(server, place);
    const env = { ...caller.env, PATH: task.searchPath };
    const made = await openPane(server.tmux, place, { argv, cwd, variables: taskVariables(app, task), env });
    if (task.run) app.tasks.update(task, { run: { ...task.run, launcherPid: made.pid } });
    await server.tmux.run(
      ...(old ? untagPane(old.id) : []),
      ...tagPane(made.pane, 'agent', task.uid),
      ...(old?.role ? [] : showIconByDefault(made.window)),
    );
    const { identity } = await server.refresh();
    if (task.run) app.tasks.update(task, { run: { ...task.run, server: identity } });
  });
}

/** Whether nothing runs in the shell that the last agent left. One that has just started gets time for its profile. */
async function isFree(pane: Pane, task: Task): Promise<boolean> {
  const patience = Math.max(SHELL_BUSY_MS, task.status.since + SHELL_PROFILE_MS - Date.now());
  return pane.isDead || poll(() => isChildless(pane.pid), patience, 25);
}

/** tmux-resurrect brings a task's pane back as a plain shell in its worktree. */
async function resurrectedPane(app: App, server: Server, cwd: string, caller: Caller): Promise<Pane | undefined> {
  if (app.projects.all().some((project) => project.path === cwd)) return undefined;
  for (const window of server.layout.windows.values()) {
    const isHidden = server.layout.sessions.some(({ id, isParking }) => isParking && window.sessions.includes(id));
    if (isHidden || window.panes.some(({ owner }) => owner)) continue;
    const pane = window.panes.find(({ role, title, cwd: at }) => !role && title !== SIDEBAR_TITLE && at === cwd);
    if (pane && pane.id !== caller.env.TMUX_PANE && (await isChildless(pane.pid))) return pane;
  }
  return undefined;
}
