import { COLORS, DIM, type Line, span } from './styled.ts';

export interface Tokens {
  inputTokens: number;
  outputTokens: number;
  cacheCreationTokens: number;
  cacheReadTokens: number;
}

export interface Spend extends Tokens {
  /** Of the tokens that have a price. Null if none has. */
  costUsd: number | null;
  /** Some of the cost is not Claude's own figure. */
  isEstimate: boolean;
  /** Tokens of models whose price is unknown, which `costUsd` leaves out. */
  unpricedTokens: number;
}

export interface UsageGroup extends Spend {
  /** A date, a project's path, a task's id or a model. Empty for what belongs to no task, or has no date. */
  key: string;
  name: string;
}

export interface RateLimit {
  /** Claude's name for it, such as `five_hour`. */
  window: string;
  usedPercent: number;
  resetsAt: number;
}

export const GROUPINGS = ['day', 'project', 'task', 'model'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface UsageReport extends Record<`${Grouping}s`, UsageGroup[]> {
  totals: Spend;
  /** The date where the caller is. */
  today: string;
  limits: RateLimit[];
  /** Of the tasks whose agents are running. */
  contexts: { task: number; title: string; usedPercent: number }[];
}

export const NO_SPEND: Readonly<Spend> = {
  ...{ inputTokens: 0, outputTokens: 0, cacheCreationTokens: 0, cacheReadTokens: 0 },
  ...{ costUsd: null, isEstimate: false, unpricedTokens: 0 },
};

export function addTokens(sum: Tokens, more: Tokens): void {
  sum.inputTokens += more.inputTokens;
  sum.outputTokens += more.outputTokens;
  sum.cacheCreationTokens += more.cacheCreationTokens;
  sum.cacheReadTokens += more.cacheReadTokens;
}

export function addSpend(sum: Spend, more: Spend): void {
  addTokens(sum, more);
  if (more.costUsd !== null) sum.costUsd = (sum.costUsd ?? 0) + more.costUsd;
  sum.isEstimate ||= more.isEstimate;
  sum.unpricedTokens += more.unpricedTokens;
}

export function tokenCount(tokens: Tokens): number {
  return tokens.inputTokens + tokens.outputTokens + tokens.cacheCreationTokens + tokens.cacheReadTokens;
}

/** The date that is some days after another. */
export function dayAfter(day: string, days: number): string {
  return new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);
}

export function compact(count: number): string {
  const rounded = Number(count.toPrecision(3));
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, rounded)) / 3));
  return `${Number((rounded / 1000 ** power).toPrecision(3))}${['', 'k', 'M', 'B', 'T'][power]}`;
}

export function costLabel({ costUsd, isEstimate, unpricedTokens }: Spend): string {
  if (costUsd === null) return unpricedTokens ? '?' : '-';
  const amount = costUsd > 0 && costUsd < 0.005 ? '<$0.01' : `$${costUsd.toFixed(2)}`;
  return `${isEstimate ? '~' : ''}${amount}${unpricedTokens ? '+?' : ''}`;
}

/** Explains the marks that `costLabel` has used. */
export function costLegend({ isEstimate, unpricedTokens }: Spend): string {
  const marks = [isEstimate && '~ estimated', unpricedTokens && `? ${compact(unpricedTokens)} tokens of unknown price`];
  return marks.filter(Boolean).join('   ');
}

export const SPEND_HEADINGS = ['Input', 'Output', 'Cache write', 'Cache read', 'Cost'];

/** Under `SPEND_HEADINGS`. */
export function spendCells(spend: Spend): string[] {
  const counts = [spend.inputTokens, spend.outputTokens, spend.cacheCreationTokens, spend.cacheReadTokens];
  return [...counts.map(compact), costLabel(spend)];
}

export function gauge(percent: number, width: number): Line {
  const filled = Math.max(0, Math.min(width, Math.ceil((percent / 100) * width)));
  const fg = percent >= 90 ? COLORS.red : percent >= 70 ? COLORS.yellow : COLORS.green;
  const figure = ` ${String(Math.round(percent)).padStart(3)}%`;
  return [span('━'.repeat(filled), { fg }), span('─'.repeat(width - filled), DIM), span(figure)];
}
