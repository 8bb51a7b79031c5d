import { addSpend, addTokens, NO_SPEND, type Spend, tokenCount } from '../../../core/usage.ts';
import { listPrice } from '../../../drivers/agents/claude/prices.ts';
import {
  type CostState,
  type FileUsage,
  type Message,
  type ModelCost,
  messagesOf,
} from '../../../drivers/agents/claude/transcript-usage.ts';

export interface SessionFiles {
  id: string;
  main?: FileUsage;
  subagents: FileUsage[];
}

/** What one session spent on one model in one day. */
export interface SpendRow extends Spend {
  day: string;
  model: string;
}

type Share = SpendRow & { weight: number };
type PriceOf = (model: string) => number | undefined;

/** The messages up to one of Claude's totals, or after the last. */
interface Stretch {
  shares: Share[];
  /** By model: what Claude's total rose by. */
  billed: Map<string, ModelCost>;
  day: string;
}

/** Totals already met, by when their count began, each with the message that it followed. */
type Totals = Map<number, { cost: CostState; lastKey: number | undefined }[]>;

function sumOf<T>(items: Iterable<T>, amount: (item: T) => number): number {
  return [...items].reduce((sum, item) => sum + amount(item), 0);
}

/** A model that is newer than the price list is priced as Claude has priced it in other sessions. */
function pricesFrom(sessions: SessionFiles[]): PriceOf {
  const seen = new Map<string, ModelCost>();
  for (const { main } of sessions) {
    for (const [model, cost] of Object.entries(main?.costs.findLast(({ isPriced }) => isPriced)?.models ?? {})) {
      const { costUsd = 0, weight = 0 } = seen.get(model) ?? {};
      if (cost.costUsd && cost.weight)
        seen.set(model, { costUsd: costUsd + cost.costUsd, weight: weight + cost.weight });
    }
  }
  return (model) => {
    const billed = seen.get(model);
    return listPrice(model) ?? (billed && billed.costUsd / billed.weight);
  };
}

function riseOf(cost: CostState, before: CostState | undefined): Map<string, ModelCost> {
  const total = ({ models }: CostState): number => sumOf(Object.values(models), ({ costUsd }) => costUsd);
  const isCarriedOn = before && before.since === cost.since && total(before) <= total(cost);
  const rises = Object.entries(cost.isPriced ? cost.models : {}).map(([model, now]): [string, ModelCost] => {
    const { costUsd = 0, weight = 0 } = (isCarriedOn && before.models[model]) || {};
    return [model, { costUsd: now.costUsd - costUsd, weight: now.weight - weight }];
  });
  return new Map(rises.filter(([, { costUsd }]) => costUsd > 0));
}

/** Rounding aside, a total that weighs less than its messages has missed some, as it does after `kill -9`. */
const COVERED = 0.999;

/** Spreads Claude's figure over the days that it covers, and estimates what it does not cover. */
function priced({ shares, billed, day }: Stretch, priceOf: PriceOf): SpendRow[] {
  // A gateway may bill a model under another name than it answers with.
  const isCovered = sumOf(billed.values(), ({ weight }) => weight) >= sumOf(shares, ({ weight }) => weight) * COVERED;
  const rows = shares.map(({ weight, ...row }): SpendRow => {
    const ofModel = sumOf(shares, (other) => (other.model === row.model ? other.weight : 0));
    const bill = billed.get(row.model);
    const missed = isCovered ? 0 : Math.max(0, 1 - (bill?.weight ?? 0) / COVERED / ofModel);
    const own = bill ? (bill.costUsd * weight) / ofModel : null;
    const price = priceOf(row.model);
    if (!missed) return { ...row, costUsd: own };
    if (price === undefined) return { ...row, costUsd: own, unpricedTokens: Math.ceil(tokenCount(row) * missed) };
    const unbilled = weight * (1 - (bill?.weight ?? 0) / ofModel);
    return { ...row, costUsd: (own ?? 0) + unbilled * price, isEstimate: true };
  });
  // Requests that leave no message behind, such as the one for a title.
  const unseen = [...billed].filter(([model]) => !shares.some((share) => share.model === model));
  return [...rows, ...unseen.map(([model, { costUsd }]) => ({ ...NO_SPEND, day, model, costUsd }))];
}

function shareIn(shares: Share[], day: string, model: string): Share {
  const known = shares.findLast((share) => share.day === day && share.model === model);
  if (known) return known;
  const share = { ...NO_SPEND, day, model, weight: 0 };
  shares.push(share);
  return share;
}

/** Counts each message for the first session that has it, and each of Claude's dollars once. */
class Ledger {
  private readonly counted = new Set<number>();
  private readonly totals: Totals = new Map();
  private readonly dayOf: (time: number) => string;

  constructor(dayOf: (time: number) => string) {
    this.dayOf = dayOf;
  }

  stretchesOf({ main, subagents }: SessionFiles): Stretch[] {
    const messages = main ? messagesOf(main) : [];
    const costs = main?.costs ?? [];
    const stretches = this.billedStretches(messages, costs);
    const count = (message: Message, place: number): void => {
      const { shares } = stretches.at(place) as Stretch;
      if (this.counted.has(message.key)) return;
      this.counted.add(message.key);
      const share = shareIn(shares, this.dayOf(message.at), message.model);
      addTokens(share, message);
      share.weight += message.weight;
    };
    for (const [index, message] of messages.entries()) {
      const place = costs.findIndex(({ after }) => index < after);
      count(message, place);
    }
    for (const message of subagents.flatMap(messagesOf)) {
      const place = costs.findIndex(({ after }) => message.at < (messages[after]?.at ?? Infinity));
      count(message, place);
    }
    return stretches;
  }

  /** One for each total, and one for whatever follows the last. */
  private billedStretches(messages: Message[], costs: CostState[]): Stretch[] {
    const shared = messages.findLastIndex(({ key }) => this.counted.has(key)) + 1;
    const stretches = costs.map((cost, index): Stretch => {
      const day = this.dayOf(messages[cost.after - 1]?.at ?? cost.since);
      const before = costs[index - 1];
      if (!shared || (before && before.after >= shared && cost.after > shared))
        return { shares: [], billed: riseOf(cost, before), day };
      // A fork starts from its parent's total. Unless the parent wrote that down, the fork's own part is unknown.
      const parents = this.totals.get(cost.since);
      const start = parents?.findLast(({ lastKey }) => lastKey === messages[shared - 1]?.key)?.cost;
      const isKnown = cost.after > shared && (start || !parents);
      return { shares: [], billed: isKnown ? riseOf(cost, start) : new Map(), day };
    });
    for (const cost of costs) {
      const known = this.totals.get(cost.since) ?? [];
      this.totals.set(cost.since, [...known, { cost, lastKey: messages[cost.after - 1]?.key }]);
    }
    return [...stretches, { shares: [], billed: new Map(), day: '' }];
  }
}

/** By session id. */
export function spendOf(sessions: SessionFiles[], dayOf: (time: number) => string): Map<string, SpendRow[]> {
  const priceOf = pricesFrom(sessions);
  const ledger = new Ledger(dayOf);
  // Parents before their forks, and in the same order however the index was built.
  const inherited = ({ main }: SessionFiles): number => main?.inherited ?? 0;
  const ordered = sessions.toSorted((a, b) => inherited(a) - inherited(b) || (a.id < b.id ? -1 : 1));
  const rowsOf = (session: SessionFiles): SpendRow[] => {
    const rows = new Map<string, SpendRow>();
    for (const row of ledger.stretchesOf(session).flatMap((stretch) => priced(stretch, priceOf))) {
      const known = rows.get(row.day + row.model);
      if (known) addSpend(known, row);
      else rows.set(row.day + row.model, row);
    }
    return [...rows.values()];
  };
  return new Map(ordered.map((session) => [session.id, rowsOf(session)]));
}
