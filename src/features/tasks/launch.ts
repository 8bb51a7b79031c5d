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
import { showIconByDefault } from '../../drivers/mux/tmux/indicators.ts';
import { openPane, type PanePlace, paneEnvironment, tagPane, untagPane } from '../../drivers/mux/tmux/panes.ts';
import { isChildless } from '../../drivers/process-table.ts';
import { watchStartup } from '../activity/liveness.ts';
import type { App } from '../app.ts';
import { projectOf } from '../projects/project.ts';
import { placeWindow } from '../windows/placement.ts';
import type { Server } from '../windows/servers.ts';
import { promptFile, taskVariables } from './environment.ts';
import { directoryOf, labelOf, type Task } from './task.ts';

/** Starts the task's agent, in its conversation if it has one. The caller holds the task's turn in `taskQueue`. */
export async function launchAgent(app: App, task: Task, caller: Caller): Promise<void> {
  const token = randomBytes(6).toString('hex');
  await inTaskPane(app, task, caller, async (server, place) => {
    const { driver, argv } = agentFor(task.agent, task.agentArgs);
    const directory = taskDirectory(app.paths, task.id);
    const prompt = app.prompts.get(task.id) ?? '';
    const { sessionId, transcript } = task.status;
    // A conversation in which nothing was said has no transcript, and cannot be resumed.
    const resume = transcript && existsSync(transcript) ? sessionId : null;
    const hasPrompt = !task.wasPrompted && !resume && !!prompt.trim();
    const session = place.kind === 'window' ? place.session : app.servers.agentPane(task)?.window.sessions[0];
    const needsEnv = !!driver.conversation && !!server.layout.pid;

    writeAtomically(promptFile(app, task), prompt);
    const launch = driver.launch({
      argv,
      paths: app.paths,
      directory,
      cwd: directoryOf(app, task),
      env: needsEnv ? await paneEnvironment(server.tmux, session) : caller.env,
      promptFile: hasPrompt ? promptFile(app, task) : null,
      resume,
      model: task.model,
      permissionMode: task.permissionMode,
    });
    const script = [
      `export PATH=${shellWords(task.searchPath)}`,
      // Given a directory that is gone, tmux quietly starts somewhere else.
      `cd ${shellWords(directoryOf(app, task))} || exit`,
      launch.command,
    ];
    writeAtomically(join(directory, 'launch'), `${script.join('\n')}\n`);

    // Stored first: the agent's reports can arrive before tmux has answered.
    app.tasks.update(task, {
      run: { token, socket: server.tmux.socket, isResumed: !!resume },
      stage: task.stage === 'backlog' ? 'running' : task.stage,
      contextUsed: resume ? task.contextUsed : null,
    });
    const hasHooks = !!driver.conversation;
    const resumed = resume && transcript ? { transcript } : {};
    app.tracker.apply(task, { type: 'launch', sessionId: launch.sessionId, hasHooks, hasPrompt, ...resumed });
    return ['/bin/sh', join(app.paths.stubs, 'agent'), join(directory, 'launch'), token];
  }).catch((error) => {
    if (task.run?.token === token) app.tracker.apply(task, { type: 'exit', code: null });
    throw error;
  });
  watchStartup(app, task);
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
  const server = app.servers.agentPane(task)?.server ?? app.servers.of(caller);
  await server.exclusively(async () => {
    const old = app.servers.agentPane(task)?.pane;
    // The shell left by the last agent is replaced only when nothing is running in it, once its profile has.
    const place: PanePlace = !old
      ? placeWindow(app, server, projectOf(app, task), task.title, caller)
      : {
          kind: old.isDead || (await poll(() => isChildless(old.pid), 500, 25)) ? 'replacing' : 'beside',
          pane: old.id,
        };
    const argv = await prepare(server, place);
    const env = { ...caller.env, PATH: task.searchPath };
    const made = await openPane(server.tmux, place, { argv, cwd, variables: taskVariables(app, task), env });
    if (task.run) app.tasks.update(task, { run: { ...task.run, launcherPid: made.pid } });
    await server.tmux.run(
      ...(old ? untagPane(old.id) : []),
      ...tagPane(made.pane, 'agent', task.uid),
      ...(old ? [] : showIconByDefault(made.window)),
    );
    await server.refresh();
  });
}
