import type { Tokens } from '../../../core/usage.ts';

/** List prices in dollars for a million input tokens. Those of the other kinds of token follow from them. */
const INPUT_PRICES: Record<string, number> = {
  'claude-3-opus': 15,
  'claude-opus-4': 15,
  'claude-opus-4-1': 15,
  'claude-opus-4-5': 5,
  'claude-opus-4-6': 5,
  'claude-opus-4-7': 5,
  'claude-3-5-sonnet': 3,
  'claude-3-7-sonnet': 3,
  'claude-sonnet-4': 3,
  'claude-sonnet-4-5': 3,
  'claude-sonnet-4-6': 3,
  'claude-3-haiku': 0.25,
  'claude-3-5-haiku': 0.8,
  'claude-haiku-4-5': 1,
};

/** One name for a model, whatever date, cloud provider or context size its id carries. */
export function modelName(id: string): string {
  const name = /claude-[\w-]+/.exec(id)?.[0].replace(/(-\d{8})?(-v\d+)?$/, '');
  return name ?? (id.replace(/\[\w+\]$/, '') || 'unknown');
}

/** Dollars for one unit of `weightOf`. */
export function listPrice(model: string): number | undefined {
  return Object.hasOwn(INPUT_PRICES, model) ? (INPUT_PRICES[model] ?? 0) / 1e6 : undefined;
}

/** How many input tokens would cost as much. `hourCacheTokens` are those of the cache writes that last an hour. */
export function weightOf(tokens: Tokens, hourCacheTokens: number): number {
  const cacheWrites = tokens.cacheCreationTokens * 1.25 + hourCacheTokens * 0.75;
  return tokens.inputTokens + tokens.outputTokens * 5 + cacheWrites + tokens.cacheReadTokens * 0.1;
}
