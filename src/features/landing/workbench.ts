import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { durationMs } from '../../core/config/schema.ts';
import { messageOf } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { excerpt } from '../../core/text.ts';
import { entryAt } from '../../drivers/files.ts';
import { Git, SLOW } from '../../drivers/git/git.ts';
import { mirrorSubmodules } from '../../drivers/git/submodules.ts';
import {
  addEmptyWorktree,
  differsIn,
  discardUnfinishedWorktree,
  fillWorktree,
  findCheckoutHook,
  runCheckoutHook,
  switchWorktree,
} from '../../drivers/git/worktree.ts';
import type { App } from '../app.ts';
import { configOf, projectOf } from '../projects/project.ts';
import { NPM_INPUTS, stepsAfterPreinstall } from '../setup/npm.ts';
import { endOfLog, runSteps } from '../setup/steps.ts';
import { directoryOf, type Task } from '../tasks/task.ts';
import { shred } from '../trash/shredder.ts';
import { addExtras, findExtras } from '../workspace/copy.ts';
import { sourceOf, worktreesOf } from '../workspace/places.ts';
import { prepareProject } from '../workspace/prepare.ts';
import { reserveSpare } from '../workspace/spares.ts';
import { endWorkersOn, making } from '../workspace/workers.ts';
import { Setback } from './landing.ts';

export const WORKBENCH_BRANCHES = 'bough-landing/';
const DEFAULT_TIMEOUT = '1h';

/** What the next daemon needs to clear a workbench away. */
export interface WorkbenchRecord {
  projectId: number;
  branch?: string;
}

export interface WorkbenchJob {
  commit: string;
  log: 'landing' | 'verify';
  /** The project's own commands will run in it, so a spare with its packages installed is worth taking. */
  runsCommands: boolean;
}

/** A throwaway worktree. Work is combined, committed and verified here, so a failure has nothing to roll back. */
export class Workbench {
  readonly git: Git;
  private readonly app: App;
  private readonly task: Task;
  private readonly job: WorkbenchJob;
  private readonly call: Call;
  private readonly source: Git;
  private isPreinstalled = false;
  private preparedTree: string | null = null;

  private constructor(app: App, task: Task, job: WorkbenchJob, call: Call) {
    const [project, config] = [projectOf(app, task), configOf(app, task)];
    const path = join(worktreesOf(app, project, config), `landing-${randomBytes(4).toString('hex')}`);
    this.app = app;
    this.task = task;
    this.job = job;
    this.source = sourceOf(project, config, call.caller.env);
    this.git = making(path, this.source);
    this.call = { ...call, caller: { ...call.caller, env: making(path, new Git(path, call.caller.env)).env } };
    app.workbenches.set(path, { projectId: project.id });
  }

  static async with<T>(
    app: App,
    task: Task,
    job: WorkbenchJob,
    call: Call,
    use: (bench: Workbench) => Promise<T>,
  ): Promise<T> {
    const bench = new Workbench(app, task, job, call);
    const path = bench.git.directory;
    const interrupt = (): void => app.background('Ending a landing', endWorkersOn([path]));
    call.signal.addEventListener('abort', interrupt);
    try {
      await bench.checkOut();
      return await use(bench);
    } finally {
      call.signal.removeEventListener('abort', interrupt);
      await discardWorkbench(app, path, bench.source);
      if (job.runsCommands) prepareProject(app, projectOf(app, task), call.caller.env);
    }
  }

  private async checkOut(): Promise<void> {
    const { app, task, git, source, job } = this;
    const project = projectOf(app, task);
    const spare = job.runsCommands ? reserveSpare(app, project, configOf(app, task), source) : null;
    const claimed = await spare?.claim(git.directory, job.commit).finally(() => spare.release());
    this.isPreinstalled = !!claimed?.isPreinstalled;
    if (claimed) return switchWorktree(git, ['--detach', job.commit]);
    const adding = making(git.directory, source, source.directory);
    await app.projectQueue.run(project.path, () => addEmptyWorktree(adding, git.directory, job.commit));
    await fillWorktree(git, { signal: this.call.signal });
  }

  /** For hooks that read the branch's name, as for a ticket number. */
  async nameBranch(): Promise<void> {
    const { app, task, git } = this;
    const branch = `${WORKBENCH_BRANCHES}${task.branch}`;
    app.workbenches.set(git.directory, { projectId: task.projectId, branch });
    await git.run(['update-ref', `refs/heads/${branch}`, 'HEAD']);
    await git.run(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  }

  /** Sets it up as a new task's worktree would be, for the tree in its index. */
  async prepare(): Promise<void> {
    const { app, task, git, job } = this;
    const tree = await git.run(['write-tree']);
    const config = configOf(app, task);
    const [isFirst, { setup = [] }] = [!this.preparedTree, config];
    if (tree === this.preparedTree) return;
    this.preparedTree = tree;
    if (config.worktrees.submodules !== 'none') await mirrorSubmodules(git, directoryOf(app, task));
    if (isFirst) {
      // With no set-up to install them, the packages are those that the agent installed.
      const copy = [...(config.copy ?? []), ...(setup.length ? [] : ['node_modules/'])];
      const extras = await findExtras(this.source.at(directoryOf(app, task)), { ...config, copy });
      // The task may have stopped ignoring what was copied into it.
      const copied = task.copied.filter((path) => !extras.links.includes(path) && entryAt(join(extras.from, path)));
      await addExtras(git, { ...extras, copies: [...new Set([...extras.copies, ...copied])] });
      const hook = await findCheckoutHook(this.source);
      if (hook) await runCheckoutHook(git, hook, job.commit, this.call.signal);
    }
    const isInstalled = isFirst && this.isPreinstalled && !(await differsIn(git, job.commit, tree, NPM_INPUTS));
    await this.run('Set-up', isInstalled ? [...stepsAfterPreinstall(git.directory), ...setup.slice(1)] : setup);
    await this.restoreFiles();
  }

  /** Takes back whatever set-up or a hook did to tracked files. */
  async restoreFiles(): Promise<void> {
    await this.git.run(['checkout-index', '--all', '--force', '--index'], SLOW);
  }

  async run(label: 'Set-up' | 'Verify', steps: string[]): Promise<void> {
    const { app, task, git, job, call } = this;
    if (!steps.length) return;
    call.signal.throwIfAborted();
    const timeoutMs = Math.min(durationMs(configOf(app, task).landing.timeout ?? DEFAULT_TIMEOUT), 2 ** 31 - 1);
    const notice = (line: string): void => {
      const step = steps.find((text) => line === `$ ${text.split('\n')[0]}`);
      if (step) call.notice(`${label}: ${excerpt(step, 120)}`);
    };
    const running = runSteps(app, task, { stage: job.log, steps, cwd: git.directory, timeoutMs }, { ...call, notice });
    const failure = await running.then(
      (hasPassed) => (hasPassed ? null : endOfLog(app, task, job.log, 1)),
      async (error) => {
        await endWorkersOn([git.directory]);
        return messageOf(error).replace(process.execPath, 'it');
      },
    );
    call.signal.throwIfAborted();
    if (failure !== null) throw new Setback('verify', `${label} failed: ${excerpt(failure, 200)}`);
  }
}

export async function discardWorkbench(app: App, path: string, git: Git): Promise<void> {
  const { projectId = 0, branch } = app.workbenches.get(path) ?? {};
  const project = app.projects.get(projectId);
  shred(app, path);
  if (project) {
    await app.projectQueue.run(project.path, async () => {
      await discardUnfinishedWorktree(project.path, path);
      if (branch) await git.at(project.path).run(['update-ref', '-d', `refs/heads/${branch}`]);
    });
  }
  app.workbenches.delete(path);
}
