import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { readIfExists } from '../../drivers/files.ts';
import type { Hooks } from './hooks.ts';
import { type Step, stepsFor } from './scenes.ts';
import type { Screen } from './screen.ts';

/** Slow enough to follow in the sidebar. */
const STEP_MS = 1200;

type StepOf<Type> = Extract<Step, { type: Type }>;

interface ToolCall {
  tool_name: string;
  tool_input: object;
  agent_id?: string;
}

/** One turn of the scripted agent: it acts out steps on the screen, and fires the hooks that Claude Code would. */
export class Turn {
  isOver = false;
  private readonly id = randomUUID();
  private readonly steps: Step[] = [];
  private readonly interruption = new AbortController();
  private reply = '';

  constructor(
    private readonly screen: Screen,
    private readonly hooks: Hooks,
  ) {}

  /** A message typed during the turn joins it. */
  add(message: string): void {
    this.screen.show('message', message);
    this.steps.push(...stepsFor(message));
    void this.fire('UserPromptSubmit', { prompt: message });
  }

  interrupt(): void {
    this.interruption.abort();
  }

  async play(): Promise<void> {
    this.screen.setBusy(true);
    try {
      for (let step = this.steps.shift(); step; step = this.steps.shift()) {
        await this.perform(step);
        await this.hooks.reportContext(Math.min(95, 4 + this.screen.entries.length * 2));
      }
      this.end('Stop', { last_assistant_message: this.reply, background_tasks: [] });
    } catch (error) {
      if (this.interruption.signal.aborted) {
        this.screen.show('result', 'Interrupted');
        this.end('Interrupt', { source: 'user' });
      } else {
        this.screen.show('error', messageOf(error));
        this.end('StopFailure', { error: 'server_error', last_assistant_message: messageOf(error) });
      }
    }
  }

  private end(event: string, fields: object): void {
    this.isOver = true;
    this.screen.setBusy(false);
    void this.fire(event, fields);
  }

  private async perform(step: Step): Promise<unknown> {
    switch (step.type) {
      case 'say':
        await this.pause(STEP_MS / 2);
        this.reply = step.text;
        return this.screen.show('reply', step.text);
      case 'read':
        return this.read(step);
      case 'edit':
        return this.edit(step);
      case 'bash':
        return this.bash(step);
      case 'question':
        return this.question(step);
      case 'subagents':
        return Promise.all(step.jobs.map((job) => this.subagent(job)));
      case 'fail':
        throw new Error(step.reason);
    }
  }

  private read({ file }: StepOf<'read'>): Promise<void> {
    this.screen.show('tool', `Read ${file}`);
    return this.use({ tool_name: 'Read', tool_input: { file_path: resolve(file) } }, async () => {
      await this.pause(STEP_MS);
      this.screen.show('result', plural(readIfExists(file)?.match(/\n/g)?.length ?? 0, 'line'));
    });
  }

  private edit({ file, old, text }: StepOf<'edit'>): Promise<void> {
    this.screen.show('tool', `Edit ${file}`);
    const tool_input = { file_path: resolve(file), old_string: old ?? '', new_string: text };
    return this.use({ tool_name: 'Edit', tool_input }, async () => {
      await this.pause(STEP_MS);
      const before = readIfExists(file) ?? '';
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, old ? before.replace(old, () => text) : `${before}${text}\n`);
      if (old) this.screen.show('removed', old);
      this.screen.show('added', text);
    });
  }

  private bash({ command, output, asks }: StepOf<'bash'>): Promise<void> {
    this.screen.show('tool', `Bash ${command}`);
    const call = { tool_name: 'Bash', tool_input: { command } };
    return this.use(call, async () => {
      if (asks && (await this.ask(call, `Allow ${command}?`, ['Yes', 'No'])) !== 'Yes') this.interrupt();
      // No hook tells of an approval, so the tool's end follows it at once.
      await this.pause(asks ? 0 : STEP_MS);
      this.screen.show('result', output);
    });
  }

  private question({ question, options, next }: StepOf<'question'>): Promise<void> {
    const questions = [{ question, options: options.map((label) => ({ label })) }];
    const call = { tool_name: 'AskUserQuestion', tool_input: { questions } };
    return this.use(call, async () => {
      const answer = await this.ask(call, question, options);
      this.screen.show('tool', question);
      this.screen.show('result', answer);
      this.steps.unshift(...next(answer));
    });
  }

  private subagent({ description, file, seconds, result }: StepOf<'subagents'>['jobs'][number]): Promise<void> {
    this.screen.show('tool', `Agent ${description}`);
    const agent = { agent_id: randomUUID(), agent_type: 'general-purpose' };
    return this.use({ tool_name: 'Agent', tool_input: { description } }, async () => {
      await this.fire('SubagentStart', agent);
      const reading = { ...agent, tool_name: 'Read', tool_input: { file_path: resolve(file) } };
      await this.use(reading, () => this.pause(seconds * 1000));
      await this.fire('SubagentStop', agent);
      this.screen.show('reply', `${description}: ${result}`);
    });
  }

  private async use(call: ToolCall, work: () => Promise<void>): Promise<void> {
    const fields = { ...call, tool_use_id: randomUUID() };
    await this.fire('PreToolUse', fields);
    await work();
    await this.fire('PostToolUse', fields);
  }

  /** The first answer wins: the dialog's or the inbox's. */
  private async ask(call: ToolCall, question: string, options: string[]): Promise<string> {
    const chosen = this.screen
      .choose(question, options, this.interruption.signal)
      .then((index) => options[index] ?? '');
    const decision = this.hooks.requestPermission({ prompt_id: this.id, ...call });
    const first = (await Promise.race([chosen, decision])) ?? (await chosen);
    if (typeof first === 'string') return first;
    this.screen.closeDialog();
    if (first.behavior === 'deny') this.interrupt();
    this.interruption.signal.throwIfAborted();
    return first.updatedInput?.answers?.[question] ?? 'Yes';
  }

  private pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.interruption.signal });
  }

  private fire(event: string, fields: object): Promise<void> {
    return this.hooks.fire(event, { prompt_id: this.id, ...fields });
  }
}
