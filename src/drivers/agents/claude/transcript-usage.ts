import type { Tokens } from '../../../core/usage.ts';
import { linesFrom } from '../../lines.ts';
import { modelName, weightOf } from './prices.ts';
import { type Fields, fieldsOf, mayBe, recordOf, stringOf, timeOf } from './transcript-record.ts';
import { TITLE_TYPES, type Titles, titleIn } from './transcript-summary.ts';

export interface Message extends Tokens {
  /** A 53-bit hash of its id. */
  key: number;
  at: number;
  model: string;
  /** See `weightOf`. */
  weight: number;
}

export interface ModelCost {
  costUsd: number;
  weight: number;
}

/** Claude's running total, which it writes on leaving a session. It includes subagents and requests for a title. */
export interface CostState {
  /** When the count began. A resumed session and a fork carry it on. */
  since: number;
  /** How many of the file's messages come before it. */
  after: number;
  /** False if Claude had to guess a model's price. */
  isPriced: boolean;
  models: Record<string, ModelCost>;
}

export interface FileUsage {
  /** Packed, since a machine can have a million of them: see `messagesOf`. */
  messages: Float64Array;
  models: string[];
  costs: CostState[];
  /** How many of its messages say that they were first written in another session. */
  inherited: number;
}

export interface UsageJob {
  path: string;
  from: number;
  to: number;
  /** What the file held before `from`. */
  usage: FileUsage;
}

export interface UsageRead {
  usage: FileUsage;
  titles: Titles;
  offset: number;
}

export const NO_USAGE: FileUsage = { messages: new Float64Array(), models: [], costs: [], inherited: 0 };

const PACKED_LENGTH = 8;
const WANTED_TYPES = new Set(['assistant', 'cost-state', ...TITLE_TYPES]);

export function messagesOf({ messages, models }: FileUsage): Message[] {
  const all: Message[] = [];
  for (let start = 0; start < messages.length; start += PACKED_LENGTH) {
    all.push({
      key: messages[start] ?? 0,
      at: messages[start + 1] ?? 0,
      model: models[messages[start + 2] ?? 0] ?? '',
      weight: messages[start + 3] ?? 0,
      inputTokens: messages[start + 4] ?? 0,
      outputTokens: messages[start + 5] ?? 0,
      cacheCreationTokens: messages[start + 6] ?? 0,
      cacheReadTokens: messages[start + 7] ?? 0,
    });
  }
  return all;
}

function packed(all: Message[]): Pick<FileUsage, 'messages' | 'models'> {
  const models = [...new Set(all.map(({ model }) => model))];
  const messages = new Float64Array(all.length * PACKED_LENGTH);
  for (const [index, one] of all.entries()) {
    const { inputTokens, outputTokens, cacheCreationTokens, cacheReadTokens } = one;
    const fields = [one.key, one.at, models.indexOf(one.model), one.weight];
    messages.set([...fields, inputTokens, outputTokens, cacheCreationTokens, cacheReadTokens], index * PACKED_LENGTH);
  }
  return { messages, models };
}

/** Two 32-bit multiplicative hashes, cut to what a number holds exactly. */
function keyOf(id: string): number {
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < id.length; index++) {
    low = Math.imul(low ^ id.charCodeAt(index), 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ id.charCodeAt(index), 0x85ebca6b);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

function amountOf(value: unknown): number {
  return typeof value === 'number' && value > 0 && value < Number.MAX_SAFE_INTEGER ? value : 0;
}

/** Null for one that used nothing, such as the report of an API error. */
function messageIn(record: Fields, place: () => string): Message | null {
  const { id, model, usage: counts } = fieldsOf(record.message);
  const usage = fieldsOf(counts);
  const message = {
    key: keyOf(stringOf(id) || stringOf(record.requestId) || stringOf(record.uuid) || place()),
    at: timeOf(record),
    model: stringOf(model),
    weight: 0,
    inputTokens: amountOf(usage.input_tokens),
    outputTokens: amountOf(usage.output_tokens),
    cacheCreationTokens: amountOf(usage.cache_creation_input_tokens),
    cacheReadTokens: amountOf(usage.cache_read_input_tokens),
  };
  message.weight = weightOf(message, amountOf(fieldsOf(usage.cache_creation).ephemeral_1h_input_tokens));
  return message.weight ? message : null;
}

function costIn(record: Fields, after: number): CostState {
  const models = new Map<string, ModelCost>();
  for (const [id, value] of Object.entries(fieldsOf(record.modelUsage))) {
    const usage = fieldsOf(value);
    const tokens = {
      inputTokens: amountOf(usage.inputTokens),
      outputTokens: amountOf(usage.outputTokens),
      cacheCreationTokens: amountOf(usage.cacheCreationInputTokens),
      cacheReadTokens: amountOf(usage.cacheReadInputTokens),
    };
    const { costUsd = 0, weight = 0 } = models.get(modelName(id)) ?? {};
    models.set(modelName(id), {
      costUsd: costUsd + amountOf(usage.costUSD),
      weight: weight + weightOf(tokens, amountOf(usage.cacheCreationEphemeral1hInputTokens)),
    });
  }
  const isPriced = !record.hasUnknownModelCost;
  return { since: amountOf(record.startTime), after, isPriced, models: Object.fromEntries(models) };
}

/** Claude may write the total that it resumed with just before the one that it leaves with. */
function addCost(costs: CostState[], cost: CostState): void {
  const last = costs.at(-1);
  if (last?.after === cost.after && last.since === cost.since) costs.pop();
  costs.push(cost);
}

/** Adds a stretch of a transcript to what is known of it. */
export function readUsage({ path, from, to, usage }: UsageJob): UsageRead {
  const messages = new Map(messagesOf(usage).map((message) => [message.key, message]));
  const costs = [...usage.costs];
  const titles: Titles = {};
  let { inherited } = usage;
  let offset = from;
  for (const line of linesFrom(path, from)) {
    if (line.end > to) break;
    offset = line.end;
    if (!mayBe(line, WANTED_TYPES)) continue;
    const record = recordOf(line);
    if (record.type === 'cost-state') addCost(costs, costIn(record, messages.size));
    else if (record.type !== 'assistant') Object.assign(titles, titleIn(record));
    const message = record.type === 'assistant' && messageIn(record, () => `${path}:${line.offset}`);
    if (!message) continue;
    // Each block of a reply has a line that repeats the counts, and an early one may have caught them still rising.
    const known = messages.get(message.key);
    if (!known || message.weight > known.weight) messages.set(message.key, message);
    if (!known && record.requestSessionId && record.requestSessionId !== record.sessionId) inherited++;
  }
  const { models, ...rest } = packed([...messages.values()]);
  return { usage: { ...rest, models: models.map(modelName), costs, inherited }, titles, offset };
}
