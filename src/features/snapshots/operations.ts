import { z } from 'zod';
import { callingAgent } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { Terminal } from '../../core/operation.ts';
import { DIM, span, table } from '../../core/styled.ts';
import { ago, plural } from '../../core/text.ts';
import { operation } from '../app.ts';
import { fields } from '../fields.ts';
import { projectOf } from '../projects/project.ts';
import { agentFields, createTask, newTaskInput } from '../tasks/create.ts';
import { taskLine } from '../tasks/format.ts';
import { withTask } from '../tasks/lifecycle.ts';
import { summarise } from '../tasks/summary.ts';
import { directoryOf, gitOf, labelOf, resolveTask } from '../tasks/task.ts';
import { findSnapshot, type Rewound, rewindTo } from './rewind.ts';
import { type Snapshot, snapshotsOf, takeSnapshot } from './snapshots.ts';

function snapshotTable(snapshots: Snapshot[], terminal: Terminal): string {
  if (!snapshots.length) return 'No snapshots yet. One is taken at the end of each turn.';
  const rows = snapshots.map(({ id, at, head, files, note }) => [
    [span(String(id))],
    [span(ago(at), DIM)],
    [span(`${head?.slice(0, 7) ?? ''}${files ? ` + ${plural(files, 'file')}` : ''}`, DIM)],
    [span(note)],
  ]);
  const header = ['ID', 'TAKEN', 'HOLDS', 'NOTE'].map((name) => [span(name, DIM)]);
  return `${table([header, ...rows], terminal)}\nAdd --to ID to go back to one.`;
}

export const snapshotOperations = {
  snapshot: operation({
    summary: "Record a task's files now, as the end of each turn does",
    input: z.object({ task: fields.task, note: fields.text('What to list it as').default('Taken by hand') }),
    positionals: ['task'],
    callers: 'anyone',
    async run(app, input, { caller }) {
      const task = resolveTask(app, input.task, caller);
      const startedAt = performance.now();
      const snapshot = await takeSnapshot(app, task, {
        kind: 'manual',
        note: input.note,
        git: gitOf(app, task, caller),
      });
      return { ...snapshot, tookMs: performance.now() - startedAt };
    },
    text: ({ id }) => `These files are snapshot ${id}.`,
  }),

  rewind: operation({
    summary: "List a task's snapshots, or put its files back as they were in one; commits and the index stay",
    input: z.object({
      task: fields.task,
      to: z.int().optional().describe('The snapshot to go back to').meta({ value: 'id' }),
    }),
    positionals: ['task'],
    callers: 'person',
    async run(app, input, call): Promise<Snapshot[] | Rewound> {
      const task = resolveTask(app, input.task, call.caller);
      if (input.to === undefined) return snapshotsOf(app, task).toReversed();
      const target = findSnapshot(app, task, input.to);
      const label = `the rewind of ${labelOf(task)} to snapshot ${target.id}`;
      return withTask(app, task, () => rewindTo(app, task, target, { label }, call));
    },
    text: (result, terminal) =>
      Array.isArray(result)
        ? snapshotTable(result, terminal)
        : result.message + (result.changed ? ' bough undo takes it back.' : ''),
  }),

  fork: operation({
    tool: 'fork_task',
    summary: "Start a new task from another's files and conversation",
    input: newTaskInput.pick({ title: true, prompt: true, branch: true, focus: true }).extend({
      task: fields.task,
      model: agentFields.model,
      at: z.int().optional().describe('Take the files of this snapshot, not those of now').meta({ value: 'id' }),
    }),
    positionals: ['task', 'title'],
    callers: 'anyone',
    async run(app, { task: reference, at, ...given }, call) {
      const source = resolveTask(app, reference, call.caller);
      const request = { kind: 'manual', note: 'Forked', git: gitOf(app, source, call.caller) } as const;
      const { commit, head } = at ? findSnapshot(app, source, at) : await takeSnapshot(app, source, request);
      if (!head) throw new BoughError(`${labelOf(source)} has no commit to branch from; make one first.`);
      const origin = { task: source.id, directory: directoryOf(app, source), files: { commit, head } };
      const title = given.title ?? (given.prompt ? undefined : `${source.title} (fork)`);
      const { agent, agentArgs, base, model } = source;
      // An agent's fork is held to that agent's own limits.
      const mode = callingAgent(call.caller) === null && { permissionMode: source.permissionMode };
      const inherited = { origin, agent, agentArgs, base, model: given.model ?? model, ...mode };
      const input = newTaskInput.parse({ ...given, title, project: projectOf(app, source).path });
      return summarise(app, await createTask(app, input, call, inherited));
    },
    text: taskLine,
  }),
};
