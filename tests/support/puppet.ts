import { constants, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunResult } from './processes.ts';
import { TaskAgent } from './task-agent.ts';
import { until } from './until.ts';
import type { World } from './world.ts';

/** Records how it was launched, then waits at its terminal. */
const SCRIPT = `
record=$HOME/launches/$BOUGH_TASK
mkdir -p "$record"
printf '%s\\0' "$@" >"$record/args"
if [ -t 0 ]; then : >"$record/prompt"; else cat >"$record/prompt"; fi
env >"$record/env.new" && mv "$record/env.new" "$record/$BOUGH_RUN.env"
echo "$BOUGH_RUN" >"$record/run"
echo "puppet $BOUGH_TASK"
exec cat </dev/tty`;

/** A stand-in for Claude Code whose hooks the test fires, for stories that are about something else. */
export class Puppet extends TaskAgent {
  static install(world: World): Promise<string> {
    return world.program('claude', SCRIPT);
  }

  /** Makes a task with `bough new`, and waits until its agent is idle at its prompt. */
  static async start(world: World, title: string, ...args: string[]): Promise<Puppet> {
    await Puppet.install(world);
    const puppet = new Puppet(world, await world.json(['new', '--no-focus', title, ...args]));
    await puppet.hook('SessionStart', { source: 'startup' });
    return puppet;
  }

  /** What its latest launch was given. */
  async launch(): Promise<{ args: string[]; prompt: string; env: Record<string, string>; run: string }> {
    const read = (name: string): Promise<string> => readFile(join(this.world.home, 'launches', this.id, name), 'utf8');
    const run = await until(async () => (await read('run').catch(() => '')).trim(), `agent ${this.id} to launch`);
    const env = (await read(`${run}.env`)).split('\n').map((line) => line.split(/=(.*)/s));
    const args = (await read('args')).split('\0').slice(0, -1);
    return { run, args, prompt: await read('prompt'), env: Object.fromEntries(env) };
  }

  async hook(name: string, fields: object = {}): Promise<void> {
    await this.report(await this.payload(name, fields));
  }

  async payload(name: string, fields: object = {}): Promise<string> {
    const session = await this.option(/^--(session-id|resume)$/);
    return JSON.stringify({ session_id: session, hook_event_name: name, cwd: this.worktree, ...fields });
  }

  /** Runs the hook script as Claude Code would, with any input. */
  async report(input: string, kind: 'hook' | 'tool' | 'status-line' = 'hook'): Promise<RunResult> {
    const env = { BOUGH_TASK: this.id, BOUGH_RUN: (await this.launch()).run };
    return this.world.run(join(await this.option(/^--plugin-dir$/), 'report'), [kind], { cwd: '/', input, env });
  }

  /** Runs the PermissionRequest hook, and resolves with what it printed once it has ended. */
  async requests(tool: string, input: unknown, fields: object = {}): Promise<RunResult> {
    const payload = await this.payload('PermissionRequest', { tool_name: tool, tool_input: input, ...fields });
    const env = { BOUGH_TASK: this.id, BOUGH_RUN: (await this.launch()).run };
    return this.world.run(join(await this.option(/^--plugin-dir$/), 'ask'), [], { cwd: '/', input: payload, env });
  }

  /** The value of the last such option that it was launched with. */
  private async option(name: RegExp): Promise<string> {
    const { args } = await this.launch();
    return args[args.findLastIndex((word) => name.test(word)) + 1] ?? '';
  }

  /** Draws an empty prompt box like Claude Code's, with the cursor in it. */
  async showPromptBox(): Promise<void> {
    const rule = '─'.repeat(20);
    const tty = await this.world.tmux('display-message', '-p', '-t', this.pane, '#{pane_tty}');
    await writeFile(tty, `${rule}\n❯\u00a0\n${rule}\x1b[A\x1b[3G`, { flag: constants.O_WRONLY | constants.O_NOCTTY });
    await this.sees(rule);
  }

  works(): Promise<void> {
    return this.hook('UserPromptSubmit', { prompt: 'Go on', prompt_id: String(Math.random()) });
  }

  async asks(command: string): Promise<void> {
    await this.works();
    await this.hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command } });
  }

  async finishes(reply: string = 'Done.', fields: object = {}): Promise<void> {
    await this.works();
    await this.hook('Stop', { last_assistant_message: reply, background_tasks: [], ...fields });
  }
}
