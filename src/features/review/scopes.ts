import { z } from 'zod';
import { type Change, type FileChange, SCOPES, type Scope, type Section } from '../../core/diff.ts';
import { BoughError } from '../../core/errors.ts';
import { excerpt } from '../../core/text.ts';
import { listChanges } from '../../drivers/git/diff.ts';
import { defaultBranch, listBranches, resolveCommit } from '../../drivers/git/repository.ts';
import type { App } from '../app.ts';
import { fields } from '../fields.ts';
import type { Task } from '../tasks/task.ts';
import { forkPoint } from '../workspace/base.ts';
import { describe, sortedByPath, untrackedFiles, workingChanges } from './changes.ts';
import { placeInput, type Subject } from './subject.ts';
import { TURN_FLAGS, turnChanges } from './turns.ts';
import { withMarks } from './viewed.ts';

export const scopeInput = placeInput.extend({
  scope: z
    .enum(SCOPES)
    .optional()
    .describe(
      'All since the base, what is not yet marked viewed, what is uncommitted, the last turn or the last commit',
    ),
  commit: fields.name('One commit', 'branch').optional(),
  turn: z.int().optional().describe('One turn, by the id of its snapshot in bough rewind').meta({ value: 'id' }),
});

export function scopeOf({ scope, commit, turn }: Partial<Scope>, fallback: Scope['scope']): Scope {
  const named = new Set([scope, commit && 'commit', turn !== undefined && 'turn'].filter(Boolean) as Scope['scope'][]);
  if (named.size > 1) throw new BoughError('Give only one of --scope, --commit and --turn.', 'usage');
  return { scope: [...named][0] ?? fallback, commit, turn };
}

export function flagsFor(scope: Scope['scope']): string[] {
  return scope === 'turn' ? TURN_FLAGS : [];
}

/** Before the first commit, the empty tree. */
export async function headOf({ git }: Subject): Promise<string> {
  return (await resolveCommit(git, 'HEAD')) ?? git.run(['hash-object', '-t', 'tree', '/dev/null']);
}

export async function baseOf({ task, git }: Subject): Promise<string | null> {
  return task ? task.base : (defaultBranch(await listBranches(git)) ?? null);
}

export async function forkOf(subject: Subject, base: string | null): Promise<string> {
  const fork = await forkPoint(subject.git, { base, branch: subject.task?.branch ?? null });
  return fork === 'HEAD' ? headOf(subject) : fork;
}

/** Where each task's work left its base when last asked. */
const lastForks = new WeakMap<Task, string>();

/** That point seldom moves, so the files are compared with it while it is being checked. */
async function changesSinceFork(subject: Subject, base: string | null): Promise<Change[]> {
  const { task } = subject;
  const guess = task && (lastForks.get(task) ?? task.startCommit);
  const early = guess ? workingChanges(subject, guess) : undefined;
  early?.catch(() => {});
  const fork = await forkOf(subject, base);
  if (task) lastForks.set(task, fork);
  return (fork === guess && early) || workingChanges(subject, fork);
}

export interface Listing<T extends Change> {
  title: string;
  files: T[];
}

async function commitChanges({ git }: Subject, revision: string = 'HEAD'): Promise<Listing<Change>> {
  const commit = await resolveCommit(git, revision);
  if (!commit) throw new BoughError(`There is no commit "${excerpt(revision, 60)}".`);
  const [header = '', message = ''] = (await git.run(['cat-file', 'commit', commit])).split(/\n\n(.*)/s);
  const parent = /^parent (\w+)/m.exec(header)?.[1];
  const files = await listChanges(git, 'diff-tree', parent ? [parent, commit] : ['--root', '--no-commit-id', commit]);
  return { title: `${commit.slice(0, 7)} ${excerpt(message.split('\n')[0] ?? '', 200)}`, files };
}

export async function uncommittedFiles(subject: Subject): Promise<FileChange[]> {
  const { git } = subject;
  const [staged, unstaged, untracked] = await Promise.all([
    headOf(subject).then((head) => listChanges(git, 'diff-index', ['--cached', '--ita-invisible-in-index', head])),
    listChanges(git, 'diff-files', ['--no-renames']),
    untrackedFiles(subject),
  ]);
  const section = (name: Section, changes: Change[]): FileChange[] =>
    sortedByPath(changes).map((change) => describe(subject, change, name));
  const settled = staged.filter(({ isConflicted }) => !isConflicted);
  return [...section('staged', settled), ...section('unstaged', unstaged), ...section('untracked', untracked)];
}

export async function listScope(
  app: App,
  subject: Subject,
  { scope, commit, turn }: Scope,
): Promise<Listing<FileChange>> {
  const described = (changes: Change[]): FileChange[] => changes.map((change) => describe(subject, change, 'changes'));
  if (scope === 'uncommitted') return { title: 'Uncommitted', files: await uncommittedFiles(subject) };
  if (scope === 'commit' || scope === 'turn') {
    const { title, files } = await (scope === 'turn'
      ? turnChanges(app, subject, turn)
      : commitChanges(subject, commit));
    return { title, files: sortedByPath(described(files)) };
  }
  const base = await baseOf(subject);
  const all = described(await changesSinceFork(subject, base));
  const files = sortedByPath(await withMarks(app, subject, all, scope === 'unseen'));
  return {
    title: scope === 'all' ? `All since ${excerpt(base ?? 'HEAD', 40)}` : 'Since I last looked',
    files: files.sort((a, b) => +(a.section === 'viewed') - +(b.section === 'viewed')),
  };
}
