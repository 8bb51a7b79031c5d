import { parse } from 'yaml';
import { BoughError } from '../../core/errors.ts';
import { shellWords } from '../../core/shell.ts';
import { excerpt, someOf } from '../../core/text.ts';
import { gitDirectoryOf, operationInProgress } from '../../drivers/git/directories.ts';
import { type Git, type RawPath, readable } from '../../drivers/git/git.ts';
import { listBranches, localBranch, withoutRemote } from '../../drivers/git/repository.ts';
import { type Scan, type StatusEntry, scanWorktree } from '../../drivers/git/status.ts';
import type { App } from '../app.ts';
import { projectOf } from '../projects/project.ts';
import { requireFiles } from '../snapshots/snapshots.ts';
import { labelOf, type Task } from '../tasks/task.ts';
import { chooseStart } from '../workspace/base.ts';
import type { Delivery, LandingOptions } from './landing.ts';
import { isWithin, type Suspect, screenCommits, screenFiles } from './screening.ts';

export type Target = Pick<Delivery, 'base' | 'from' | 'onto'>;

export function namesOf(paths: RawPath[], shown?: number): string {
  return someOf(
    paths.map((path) => excerpt(readable(path), 80)),
    shown,
  );
}

export function requireBranch(task: Task): string {
  if (!task.usesWorktree)
    throw new BoughError(`${labelOf(task)} works in the main checkout, so it has no branch to land; commit there.`);
  requireFiles(task);
  if (!task.branch) throw new BoughError(`${labelOf(task)} has no branch to land.`);
  return task.branch;
}

/** The local branch that a task lands on, and where that stands now. */
export async function findTarget(app: App, task: Task, git: Git, wanted: string | undefined): Promise<Target> {
  const branches = await listBranches(git);
  const project = projectOf(app, task);
  const name = wanted ?? task.base ?? (await chooseStart(git, project, branches)).base;
  const isRemoteName = !localBranch(branches, name) && branches.some((branch) => branch.name === name);
  const base = isRemoteName ? withoutRemote(name) : name;
  const twins = branches.filter((branch) => (branch.isRemote ? withoutRemote(branch.name) : branch.name) === base);
  if (!twins.length || base === 'HEAD')
    throw new BoughError(`There is no branch "${excerpt(name, 60)}" to land on; name one with --onto.`);
  if (base === task.branch) throw new BoughError(`${base} is the task's own branch; name another with --onto.`);

  const { commit, remote, hasDiverged } = await chooseStart(git, project, branches, base);
  const shared = hasDiverged && remote && (await git.ask(['merge-base', 'HEAD', remote.commit]));
  // A rebase would make copies of other people's commits.
  if (shared && (await git.run(['rev-list', '-1', shared, `^${commit}`]))) {
    throw new BoughError(`It holds commits of ${remote.name}, from which ${base} has diverged; reconcile those first.`);
  }
  return { base, from: localBranch(branches, base)?.commit ?? null, onto: commit };
}

/** The project's `verify`. It throws where there is one that cannot be run, which is not the same as having none. */
export async function verifySteps(app: App, task: Task, git: Git, commit: string): Promise<string[]> {
  const project = projectOf(app, task);
  const [problem] = app.settings.problems([project]);
  if (problem) throw new BoughError(`${problem}\nFix that first, so that nothing lands unverified.`);
  const { config, isTrusted, sensitive } = app.settings.project(project);
  if (!isTrusted && sensitive.some((line) => line.startsWith('verify: ')))
    throw new BoughError(`The verify of ${project.name} is not trusted; read and allow it with bough trust.`);
  if (config.verify) return config.verify;
  // The config is read from the main checkout, which may be on a branch that lacks it.
  const { stdout } = await git.attempt(['cat-file', 'blob', `${commit}:.bough.yaml`]);
  if (!parse(stdout, { logLevel: 'silent', strict: false })?.verify?.length) return [];
  throw new BoughError(
    "The base's .bough.yaml has a verify, and the main checkout's has none; set one in .bough.local.yaml, or [] to skip it.",
  );
}

export interface Survey {
  head: string;
  entries: StatusEntry[];
  /** Uncommitted files that bough copied in. */
  leftOut: RawPath[];
  /** What stops the landing unless it is allowed. */
  held: Suspect[];
  /** The commits that the base lacks, the oldest first. */
  commits: { id: string; subject: string }[];
}

/** Reads a worktree, and throws unless it is in a state that can be committed. */
export async function scanSettled(git: Git): Promise<Scan & { head: string }> {
  const scan = await scanWorktree(git);
  const operation = operationInProgress(gitDirectoryOf(git.directory));
  if (operation) throw new BoughError(`A ${operation} is in progress in its worktree; finish or abort that first.`);
  const conflicted = scan.entries.filter(({ isConflicted }) => isConflicted).map(({ path }) => path);
  if (conflicted.length) throw new BoughError(`It has unresolved conflicts in ${namesOf(conflicted)}; resolve them.`);
  if (!scan.head) throw new BoughError('Its branch has no commits; make one first.');
  return { ...scan, head: scan.head };
}

/** What a landing would take from a task. It changes nothing. */
export async function surveyWork(task: Task, git: Git, { onto }: Target, options: LandingOptions): Promise<Survey> {
  const { head, branch, entries } = await scanSettled(git);
  if (branch !== task.branch) {
    throw new BoughError(
      `Its worktree is on ${branch ?? 'a detached HEAD'}, not on ${task.branch}. ` +
        `To land what is there, run this in it first: git switch -C ${shellWords(task.branch ?? '')}`,
    );
  }
  for (const { path } of entries.filter(({ isSubmodule, code }) => isSubmodule && !code.includes('D'))) {
    if (await git.at(`${git.directory}/${readable(path)}`).run(['status', '--porcelain']))
      throw new BoughError(`Its submodule ${namesOf([path])} has uncommitted changes; commit them there first.`);
  }
  const [log, fork] = await Promise.all([
    git.run(['rev-list', '--reverse', '--no-commit-header', '--format=%H %s', `${onto}..${head}`]),
    git.ask(['merge-base', onto, head]),
  ]);
  if (!fork) throw new BoughError('It shares no history with its base; name another with --onto.');
  const commits = [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, id = '', subject = '']) => ({ id, subject }));
  // A squash leaves behind what was added and then deleted again.
  const changes = [`${head} ${fork}`, ...(options.strategy === 'squash' ? [] : commits.map(({ id }) => id))];
  const [pending, committed] = await Promise.all([
    screenFiles(git, entries, task.copied),
    commits.length ? screenCommits(git, changes, task.copied) : [],
  ]);
  const isSuspect = ({ path }: Suspect): boolean => !isWithin(readable(path), options.allow);
  const held = [
    ...pending.filter(({ kind }) => kind !== 'copied'),
    ...committed.map((suspect) => ({ ...suspect, reason: `${suspect.reason}, and is in a commit` })),
  ].filter(isSuspect);
  const leftOut = pending.filter((suspect) => suspect.kind === 'copied' && isSuspect(suspect)).map(({ path }) => path);
  return { head, entries, leftOut, held, commits };
}

export function refuseHeld({ held }: Survey): void {
  if (!held.length) return;
  const list = someOf(
    held.map(({ path, reason }) => `${namesOf([path])} ${reason}`),
    5,
  );
  throw new BoughError(`${list}. Take that out, or land it with --allow ${shellWords(readable(held[0]?.path ?? ''))}`);
}

/** A squash lists the commits that it stands for. */
export function defaultMessage(task: Task, { commits }: Survey, { strategy }: LandingOptions): string {
  const listed = strategy === 'squash' ? commits.map(({ subject }) => `- ${subject}`) : [];
  return [task.title, listed.join('\n')].filter(Boolean).join('\n\n');
}
