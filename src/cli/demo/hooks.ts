import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../drivers/process.ts';

interface HookFile {
  hooks: Record<string, { hooks: { command: string }[] }[] | undefined>;
}

export interface Decision {
  behavior: 'allow' | 'deny';
  updatedInput?: { answers?: Record<string, string> };
}

/** Calls a plugin's hooks and the status line as Claude Code does: through `sh`, with JSON on stdin. */
export class Hooks {
  private readonly hooks: HookFile['hooks'];
  private readonly statusLine: string;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly plugin: string,
    settingsFile: string,
    private readonly session: { session_id: string; transcript_path: string; cwd: string },
  ) {
    this.hooks = JSON.parse(readFileSync(join(plugin, 'hooks', 'hooks.json'), 'utf8')).hooks;
    this.statusLine = JSON.parse(readFileSync(settingsFile, 'utf8')).statusLine.command;
  }

  /** Events are reported in the order in which they were fired. */
  async fire(event: string, fields: object = {}): Promise<void> {
    this.queue = this.runAll(event, fields);
    await this.queue;
  }

  /** Its hook waits beside the dialog, and so holds up no later event. */
  async requestPermission(fields: object): Promise<Decision | undefined> {
    const [output] = await this.runAll('PermissionRequest', fields);
    return output ? JSON.parse(output).hookSpecificOutput.decision : undefined;
  }

  private async runAll(event: string, fields: object): Promise<string[]> {
    const commands = (this.hooks[event] ?? []).flatMap((group) => group.hooks);
    await this.queue;
    return Promise.all(commands.map(({ command }) => this.run(command, { hook_event_name: event, ...fields })));
  }

  reportContext(percent: number): Promise<unknown> {
    return this.run(this.statusLine, { context_window: { used_percentage: percent } });
  }

  /** As in Claude Code, a hook that fails does not stop the work. */
  private run(command: string, fields: object): Promise<string> {
    const env = { ...process.env, CLAUDE_PLUGIN_ROOT: this.plugin, CLAUDE_PID: String(process.pid) };
    const input = JSON.stringify({ ...this.session, ...fields });
    return attempt('/bin/sh', ['-c', command], { env, cwd: this.session.cwd, input }).then(
      ({ stdout }) => stdout,
      () => '',
    );
  }
}
