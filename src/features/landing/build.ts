import { join } from 'node:path';
import { BoughError } from '../../core/errors.ts';
import type { Strategy } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { excerpt, printable } from '../../core/text.ts';
import { entryAt, writeAtomically } from '../../drivers/files.ts';
import { type Git, gitError, SLOW } from '../../drivers/git/git.ts';
import { addsNothing } from '../../drivers/git/landed.ts';
import { conflictedFiles, isStaged } from '../../drivers/git/pending.ts';
import { isAncestor } from '../../drivers/git/repository.ts';
import type { RunResult } from '../../drivers/process.ts';
import type { App } from '../app.ts';
import { checkoutOf, projectOf } from '../projects/project.ts';
import { logOf } from '../setup/steps.ts';
import { gitOf, type Task } from '../tasks/task.ts';
import { Setback, type Work } from './landing.ts';
import { namesOf, type Target } from './plan.ts';
import { Workbench } from './workbench.ts';

export interface Recipe extends Target {
  work: Work;
  strategy: Strategy;
  message: string;
  verify: string[];
}

const COMMIT_HOOKS = ['pre-commit', 'pre-merge-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
/** Settings of the user's that would move other branches, reuse old resolutions or start a background job. */
const PLAIN = [
  ...['core.hooksPath=/dev/null', 'rerere.enabled=false', 'rebase.updateRefs=false', 'rebase.autoSquash=false'],
  ...['rebase.rebaseMerges=false', 'merge.verifySignatures=false', 'submodule.recurse=false', 'maintenance.auto=false'],
].flatMap((setting) => ['-c', setting]);

/** One try at making the commit that is to land. */
interface Build extends Recipe {
  bench: Workbench;
  /** The main checkout's, where husky keeps them untracked. Null if it has no commit hook. */
  hooks: string | null;
  call: Call;
  log(result: RunResult): void;
}

/** Makes the commit that the base will move to, and verifies it. Neither the task nor the base is touched. */
export async function buildCommit(app: App, task: Task, recipe: Recipe, call: Call): Promise<string> {
  const { work, onto, strategy, verify } = recipe;
  const git = gitOf(app, task, call.caller);
  if (await addsNothing(git, onto, work.tip)) return onto;
  const isReady = strategy === 'rebase' && work.tip === work.head && (await isAncestor(git, onto, work.head));
  if (isReady && !verify.length) return work.head;

  const source = git.at(checkoutOf(projectOf(app, task)));
  const directory = await source.run(['rev-parse', '--path-format=absolute', '--git-path', 'hooks']);
  const hooks = COMMIT_HOOKS.some((name) => entryAt(join(directory, name))) ? directory : null;
  const log = ({ stdout, stderr }: RunResult): void =>
    writeAtomically(logOf(app, task, 'landing'), `${[stdout, stderr].filter(Boolean).join('\n')}\n`);
  const commit = strategy === 'squash' ? onto : work.head;
  const job = { commit, log: 'landing', runsCommands: !!hooks || verify.length > 0 } as const;
  return Workbench.with(app, task, job, call, async (bench) => {
    if (hooks) await bench.nameBranch();
    await STRATEGIES[strategy]({ ...recipe, bench, hooks, call, log });
    const built = await bench.git.run(['rev-parse', 'HEAD']);
    if (verify.length) {
      await bench.git.run([...PLAIN, 'reset', '--quiet', '--hard', built], SLOW);
      await bench.prepare();
      await bench.run('Verify', verify);
    }
    return built;
  });
}

const STRATEGIES: Record<Strategy, (build: Build) => Promise<void>> = {
  async rebase(build) {
    const { bench, work, onto, base, call } = build;
    if (!(await isAncestor(bench.git, onto, work.head))) {
      call.notice(`Rebasing onto ${base}`);
      await combine(build, ['rebase', '--merge', '--no-fork-point', onto]);
      await requireMergesKept(bench.git, build);
    }
    await commitPending(build);
  },

  async squash(build) {
    build.call.notice(`Squashing onto ${build.base}`);
    await combine(build, ['merge', '--squash', '--ff', build.work.tip]);
    await commit(build, build.message);
  },

  async merge(build) {
    const { bench, onto, base, message, call } = build;
    await commitPending(build);
    const tip = await bench.git.run(['rev-parse', 'HEAD']);
    call.notice(`Merging into ${base}`);
    await bench.git.run([...PLAIN, 'reset', '--quiet', '--hard', onto], SLOW);
    await combine(build, ['merge', '--no-ff', '--no-commit', tip]);
    await commit(build, `Merge "${message.split('\n')[0]}"`, 'pre-merge-commit');
  },
};

async function combine({ bench, base, call, log }: Build, args: string[]): Promise<void> {
  const result = await bench.git.attempt([...PLAIN, ...args], { ...SLOW, signal: call.signal });
  if (!result.exitCode) return;
  const files = await conflictedFiles(bench.git);
  if (!files.length) throw gitError(result);
  // git's advice is about a worktree that is about to go.
  log({ ...result, stdout: result.stdout.match(/^CONFLICT.*/gm)?.join('\n') ?? '', stderr: '' });
  throw new Setback('conflict', `It conflicts with ${base} in ${namesOf(files, 5)}.`);
}

/** A rebase drops merge commits, and without a word whatever was changed in them. */
async function requireMergesKept(git: Git, { onto, work }: Build): Promise<void> {
  if (!(await git.run(['rev-list', '--merges', '-1', `${onto}..${work.head}`]))) return;
  const merged = await git.attempt(['merge-tree', '--write-tree', '--no-messages', onto, work.head]);
  if (merged.stdout === (await git.run(['rev-parse', 'HEAD^{tree}']))) return;
  throw new BoughError('A rebase would lose changes made in its merge commits; land it with --merge or --squash.');
}

async function commitPending(build: Build): Promise<void> {
  const { bench, work } = build;
  if (work.tip === work.head) return;
  await combine(build, ['cherry-pick', '--no-commit', work.tip]);
  if (!(await isStaged(bench.git, 'HEAD'))) await commit(build, build.message);
}

async function commit(build: Build, message: string, firstHook?: string): Promise<void> {
  const { bench, hooks, call } = build;
  if (hooks) await bench.prepare();
  call.notice('Committing');
  const run = (args: string[], input?: string): Promise<RunResult> =>
    bench.git.attempt(['-c', `core.hooksPath=${hooks ?? '/dev/null'}`, '-c', 'maintenance.auto=false', ...args], {
      ...SLOW,
      signal: call.signal,
      input,
    });
  const attempt = async (): Promise<RunResult> => {
    const first = firstHook ? await run(['hook', 'run', '--ignore-missing', firstHook]) : null;
    return first?.exitCode ? first : run(['commit', '--quiet', '--cleanup=whitespace', '--file=-'], `${message}\n`);
  };
  let result = await attempt();
  // Formatters often fail the commit that they have just put right.
  if (result.exitCode && (await bench.git.ask(['diff', '--quiet', '--no-ext-diff'])) === null) {
    await bench.git.run(['add', '--update'], SLOW);
    result = await attempt();
  }
  if (!result.exitCode) return;
  build.log(result);
  const words = printable(result.stderr || result.stdout).trim();
  const reason = `The commit failed: ${excerpt(words.split('\n').at(-1) || 'a hook refused it', 200)}`;
  // No agent can supply an identity or unlock a key.
  const isHookFailure = hooks && !/failed to write commit object|tell me who you are/.test(words);
  throw isHookFailure ? new Setback('commit', reason) : new BoughError(reason);
}
