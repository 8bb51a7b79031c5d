import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from './paths.ts';

/** A config directory with transcripts that the real Claude Code wrote. */
export const RECORDED = join(ROOT, 'tests/fixtures/transcripts');

export interface Reply {
  id?: string;
  model?: string;
  /** Input, output, cache writes and cache reads. */
  tokens?: number[];
  stop?: string;
}

/** Makes the lines of one session, with their fields in the order that Claude Code writes them. */
export class TranscriptLines {
  readonly file: string;
  time = Date.parse('2026-03-10T12:00:00Z');
  private count = 0;

  constructor(
    directory: string,
    readonly id: string,
    readonly fields: Record<string, unknown> = {},
  ) {
    this.fields = {
      entrypoint: 'cli',
      cwd: '/work/shop',
      sessionId: id,
      version: '2.1.9',
      gitBranch: 'main',
      ...fields,
    };
    this.file = join(directory, 'projects', String(this.fields.cwd).replace(/\W/g, '-'), `${id}.jsonl`);
  }

  /** Objects become lines. Text is written as it is. */
  write(...lines: (object | string)[]): this {
    mkdirSync(dirname(this.file), { recursive: true });
    appendFileSync(
      this.file,
      lines.map((line) => (typeof line === 'string' ? line : `${JSON.stringify(line)}\n`)).join(''),
    );
    return this;
  }

  line(body: object): object {
    this.time += 1000;
    const timestamp = new Date(this.time).toISOString();
    const [parentUuid, uuid] = [this.count++, this.count].map((count) => `${this.id}-${count}`);
    return { parentUuid, isSidechain: false, ...body, uuid, timestamp, ...this.fields };
  }

  prompt(content: unknown, more: object = {}): object {
    return this.line({ type: 'user', message: { role: 'user', content }, ...more });
  }

  result(content: string, more: object = {}): object {
    return this.prompt([{ tool_use_id: 'toolu_1', type: 'tool_result', content }], more);
  }

  reply(said: string | object, { id, model = 'claude-sonnet-4-5-20250929', tokens, stop }: Reply = {}): object {
    const [input = 10, output = 20, written = 0, read = 0] = tokens ?? [];
    const usage = {
      ...{ input_tokens: input, cache_creation_input_tokens: written, cache_read_input_tokens: read },
      ...{ output_tokens: output, service_tier: 'standard' },
      cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: written },
    };
    const isText = typeof said === 'string';
    const content = [
      isText ? { type: 'text', text: said } : { type: 'tool_use', id: 'toolu_1', name: 'Bash', input: said },
    ];
    const message = { id: id ?? `msg_${this.id}_${this.count}`, type: 'message', role: 'assistant', model, content };
    const stop_reason = stop ?? (isText ? 'end_turn' : 'tool_use');
    return this.line({
      message: { ...message, stop_reason, usage },
      requestId: `req_${message.id}`,
      type: 'assistant',
    });
  }

  /** Claude's running total: for each model, its dollars, then its input and output tokens. */
  total(models: Record<string, number[]>, more: object = {}): object {
    const entries = Object.entries(models).map(([model, [costUSD, inputTokens, outputTokens]]) => [
      model,
      { inputTokens, outputTokens, costUSD },
    ]);
    const startTime = Date.parse('2026-03-10T12:00:00Z');
    return { type: 'cost-state', sessionId: this.id, startTime, modelUsage: Object.fromEntries(entries), ...more };
  }
}
