import type { Caller } from '../../core/caller.ts';
import { isLive } from '../../core/model.ts';
import { isInside } from '../../core/paths.ts';
import { excerpt, someOf } from '../../core/text.ts';
import { resolvedPath } from '../../drivers/files.ts';
import type { Pane } from '../../drivers/mux/layout.ts';
import { ancestorsOf, type ProcessEntry, processTable, withDescendants } from '../../drivers/process-table.ts';
import type { App } from '../app.ts';
import { isMidTurn } from '../snapshots/rewind.ts';
import type { Task } from '../tasks/task.ts';

export interface Occupants {
  findings: string[];
  /** Shells that the person opened in the task's window and left at their prompts. They close with it. */
  idlePanes: string[];
}

const SHELL = /^-?(sh|bash|dash|zsh|fish|ksh|tcsh|nu|xonsh|elvish)$/;
/** Helpers that git and prompts start by themselves, and that hold nothing. */
const HARMLESS = /^(gitstatusd|git-fsmonitor|git fsmonitor|watchman|tmux)/;

function agentFinding(task: Task): string[] {
  const { activity, backgroundShells } = task.status;
  if (isMidTurn(task)) return [`an agent that is ${activity === 'working' ? 'working' : 'waiting for an answer'}`];
  return backgroundShells ? ['an agent with a command running in the background'] : [];
}

/** Who is at work in a task's worktree, or in panes that would close with it. */
export async function findOccupants(app: App, task: Task, worktree: string | null, caller: Caller): Promise<Occupants> {
  const [processes, directories] = await Promise.all([
    processTable.list(),
    processTable.workingDirectories(),
    app.servers.lastOf(task)?.refresh(),
  ]);
  const real = worktree && resolvedPath(worktree);
  const isWithin = (pid: number): boolean => !!real && isInside(directories.get(pid) ?? '/', real);
  const asking = ancestorsOf(processes, caller.pid ?? 0);
  const isAtRest = (entry: ProcessEntry): boolean => asking.has(entry.pid) || HARMLESS.test(entry.name);
  const isIdleShell = (pane: Pane): boolean => {
    const family = withDescendants(processes, [pane.pid]);
    return processes.every((entry) => !family.has(entry.pid) || isAtRest(entry) || SHELL.test(entry.name));
  };

  const owned = app.servers.panesOf(task).map(({ pane }) => pane);
  const window = app.servers.agentPane(task)?.window;
  const idle = window?.panes.filter((pane) => !pane.role && isWithin(pane.pid) && isIdleShell(pane)) ?? [];
  const isOurs = (pane: Pane): boolean =>
    pane.role === 'service' ||
    pane.role === 'command' ||
    (pane.role === 'agent' && isLive(task.status.activity)) ||
    isIdleShell(pane);
  const roots = [...owned.filter(isOurs), ...idle].map(({ pid }) => pid);
  const exempt = withDescendants(processes, [process.pid, ...roots]);
  const closing = withDescendants(
    processes,
    owned.map(({ pid }) => pid),
  );
  const strangers = processes
    .filter((entry) => !exempt.has(entry.pid) && !isAtRest(entry))
    .filter(({ pid, name }) => (closing.has(pid) ? !SHELL.test(name) : isWithin(pid)))
    .map(({ pid, name }) => `${excerpt(name, 30)} (pid ${pid})`);
  const running = strangers.length
    ? [`${strangers.length > 1 ? 'processes' : 'a process'} inside: ${someOf(strangers)}`]
    : [];
  return { findings: [...agentFinding(task), ...running], idlePanes: idle.map(({ id }) => id) };
}
