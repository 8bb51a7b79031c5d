import { expect } from 'vitest';
import type { TaskSummary } from '../../src/core/model.ts';
import type { RunResult } from './processes.ts';
import { until } from './until.ts';
import type { World } from './world.ts';

/** A task's agent, reached through the CLI and through its pane. */
export class TaskAgent {
  constructor(
    protected readonly world: World,
    readonly task: TaskSummary,
  ) {}

  /** Makes a task with `bough new`, leaving the focus where it is. */
  static async create(world: World, ...args: string[]): Promise<TaskAgent> {
    return new TaskAgent(world, await world.json(['new', '--no-focus', ...args]));
  }

  get id(): string {
    return String(this.task.id);
  }

  get worktree(): string {
    return this.task.worktree ?? this.world.repo;
  }

  get pane(): string {
    return this.task.pane ?? '';
  }

  show(): Promise<TaskSummary & { prompt: string }> {
    return this.world.json(['show', this.id]);
  }

  /** Waits until `bough ls` shows these fields, and returns all of them. */
  async reaches(fields: { [Name in keyof TaskSummary]?: unknown }): Promise<TaskSummary> {
    let latest = this.task;
    const read = async (): Promise<TaskSummary> => {
      latest = (await this.world.json<TaskSummary[]>(['ls'])).find(({ id }) => id === this.task.id) ?? latest;
      return latest;
    };
    await expect.poll(read, { timeout: 30_000, interval: 150 }).toMatchObject(fields);
    return latest;
  }

  send(text: string, ...args: string[]): Promise<RunResult> {
    return this.world.bough(['send', this.id, '-', ...args], { input: text });
  }

  /** Presses keys in its pane, which need not be on anyone's screen. */
  async keys(...names: string[]): Promise<void> {
    await this.world.tmux('send-keys', '-t', this.pane, ...names);
  }

  async sees(expected: string): Promise<void> {
    let screen = '';
    const isShown = async (): Promise<boolean> => {
      screen = await this.world.paneText(this.pane);
      return screen.includes(expected);
    };
    await until(isShown, () => `"${expected}" to appear in this pane:\n${screen}`);
  }

  /** Picks a dialog's option. Claude Code ignores keys for a moment after one opens, so they are repeated. */
  async choose(option: string): Promise<void> {
    await this.sees(option);
    const shown = async (): Promise<string | undefined> =>
      (await this.world.paneText(this.pane))
        .split('\n')
        .find((line) => /^[ ❯]*(\d\. |Yes|No)/.test(line) && line.includes(option));
    const step = async (): Promise<boolean> => {
      const before = await shown();
      const key = before?.includes('❯') ? 'Enter' : 'Up';
      if (before) await this.keys(key);
      await until(async () => (await shown()) !== before, key, 1000).catch(() => {});
      return key === 'Enter' && !(await shown());
    };
    await until(step, `"${option}" to be chosen`);
  }

  async pid(): Promise<number> {
    const launcher = await this.world.tmux('display-message', '-p', '-t', this.pane, '#{pane_pid}');
    const pid = Number((await this.world.run('pgrep', ['-P', launcher])).stdout);
    if (!pid) throw new Error(`The pane of task ${this.id} is not running exactly one program.`);
    return pid;
  }
}
