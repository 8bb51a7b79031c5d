import { BoughError } from '../../core/errors.ts';
import { isBlocked, type TaskSummary } from '../../core/model.ts';
import { excerpt, plural } from '../../core/text.ts';
import type { TaskActionName } from '../../core/view-keys.ts';
import { dropDraft } from '../kit/draft.ts';
import { confirmSheet, textSheet } from '../kit/sheets.ts';
import { TextField } from '../kit/text-field.ts';
import type { Handler, Host } from '../kit/view.ts';
import type { AgentItem } from './agents.ts';
import { offerComparison } from './attempt-actions.ts';
import { offerWarning } from './conflict-actions.ts';
import { offerLanding } from './landing-actions.ts';
import { offerReply } from './reply.ts';
import { offerRewind, offerUndo, putAway } from './safety-actions.ts';

/** Dispatches, wakes or restores a task, whichever fits. Returns what to say if nothing is seen to start. */
export async function startTask(host: Host, task: TaskSummary, onNotice: (message: string) => void): Promise<string> {
  const reference = { task: String(task.id) };
  const hasSubtasksLeft = !!task.epic && task.epic.done < task.epic.total;
  const isGone = task.missing || task.archived;
  if (isGone || (task.stage !== 'backlog' && !hasSubtasksLeft)) {
    await host.client(isGone ? 'restore' : 'start', reference, { onNotice });
    return '';
  }
  const moved = await host.client('dispatch', reference, { onNotice });
  if (!moved.length) return 'No subtask is ready: each is under way, or waits for one that is.';
  return moved.every(({ queued }) => queued) ? 'Queued; it starts as soon as it can.' : '';
}

/** The id of the selected agent's session. With nothing selected, the history opens at its list. */
export function conversationOf(item: AgentItem | undefined): string | undefined {
  const agent = item?.task ?? item?.session;
  if (agent && !agent.sessionId) throw new BoughError('It has had no conversation with Claude Code yet.');
  return agent?.sessionId ?? undefined;
}

/** What every list of tasks can do to the selected one. `onJump` runs once the person is elsewhere. */
export function taskHandlers(
  host: Host,
  selected: () => AgentItem | undefined,
  onJump: () => void,
  review: (id: number) => unknown = (id) => host.open('review', String(id)),
): Record<TaskActionName, Handler> {
  const { client } = host;
  const onTask = (act: (task: TaskSummary, reference: { task: string }) => unknown): Handler => {
    return () => {
      const { task, session } = selected() ?? {};
      if (task) return act(task, { task: String(task.id) });
      throw new BoughError(
        session ? 'That session was started by hand; bough can only jump to it.' : 'Select a task first.',
      );
    };
  };
  const run = (label: string, name: 'stop' | 'restart', reference: { task: string }): void =>
    host.work(label, (onNotice) => client(name, reference, { onNotice }));
  /** Asks first when the agent is in the middle of something. */
  const interrupt = (label: string, name: 'stop' | 'restart'): Handler =>
    onTask((task, reference) => {
      if (task.activity !== 'working' && !isBlocked(task.activity)) return run(label, name, reference);
      const question = `"${excerpt(task.title, 40)}" is in the middle of a turn. Really ${name} it?`;
      host.showSheet(confirmSheet(host, question, () => run(label, name, reference)));
    });

  return {
    async open() {
      const { task, session, terminal } = selected() ?? {};
      if (terminal) await client('terminal open', { name: terminal.name });
      else if (session) await client('open session', { pid: session.pid });
      else if (task?.stage === 'backlog') await client('start', { task: String(task.id) });
      if (task) await client('open', { task: String(task.id) });
      if (task || session || terminal) onJump();
    },
    reply: onTask((task) => showReply(host, task)),
    review: onTask((task) => review(task.id)),
    inbox: () => host.open('inbox', selected()?.task?.id.toString()),
    conversation: () => host.open('history', conversationOf(selected())),
    compare: onTask((task) => offerComparison(host, task, review)),
    start: onTask((task) =>
      host.work(task.missing || task.archived ? 'Restoring…' : 'Starting…', async (onNotice) => {
        const news = await startTask(host, task, onNotice);
        if (news) host.flash(news);
      }),
    ),
    stop: interrupt('Stopping…', 'stop'),
    restart: interrupt('Restarting…', 'restart'),
    pin: onTask((task, reference) => client('edit', { ...reference, pin: !task.pinned })),
    drawer: onTask((_task, reference) => client('drawer', reference).then(onJump)),
    rename: onTask((task, reference) => {
      const field = new TextField();
      field.insert(task.title);
      const onSubmit = (): Promise<void> =>
        client('edit', { ...reference, title: field.text }).then(() => host.showSheet(null));
      host.showSheet(textSheet(host, { title: 'Rename', field, verb: 'rename', onSubmit }));
    }),
    remove() {
      const { terminal } = selected() ?? {};
      return terminal ? client('terminal rm', { name: terminal.name }) : onTask((task) => putAway(host, task, 'rm'))();
    },
    land: onTask((task) => offerLanding(host, task)),
    archive: onTask((task) => putAway(host, task, 'archive')),
    undo: () => offerUndo(host),
    fork: onTask((_task, reference) =>
      host.work('Forking…', (onNotice) => client('fork', reference, { onNotice }).then(onJump)),
    ),
    rewind: onTask((task) => offerRewind(host, task)),
    conflicts: onTask((task) => offerWarning(host, task)),
    services: onTask((task, reference) => {
      const isRunning = task.services.some(({ state }) => state !== 'down');
      host.work(isRunning ? 'Stopping…' : 'Starting…', () =>
        client(isRunning ? 'service stop' : 'service start', reference),
      );
    }),
    terminal() {
      const field = new TextField();
      const onSubmit = async (): Promise<void> => {
        await client('terminal new', { name: field.text, cwd: '~' });
        host.showSheet(null);
        onJump();
      };
      host.showSheet(textSheet(host, { title: 'Name the terminal', field, verb: 'open', onSubmit }));
    },
    resume: () =>
      host.work('Resuming…', async (onNotice) =>
        host.flash(`Resumed ${plural((await client('resume', {}, { onNotice })).length, 'agent')}.`),
      ),
  };
}

function openReplyName(host: Host): string {
  return `open reply ${host.id}`;
}

async function showReply(host: Host, { id, title }: TaskSummary): Promise<void> {
  const task = String(id);
  await host.client('draft set', { name: openReplyName(host), fields: { task } });
  await offerReply(host, {
    id,
    title,
    send: (text) => host.client('send', { task, text }).then(() => 'Sent.'),
    onClose: () => dropDraft(host, openReplyName(host)),
  });
}

/** Puts back a reply that was being typed when the daemon was replaced. */
export async function reopenReply(host: Host, tasks: TaskSummary[]): Promise<void> {
  const open = await host.client('draft get', { name: openReplyName(host) });
  const task = tasks.find(({ id }) => String(id) === open.task);
  if (task) await showReply(host, task);
}
