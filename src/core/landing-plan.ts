import type { Strategy } from './model.ts';
import { excerpt, plural, someOf } from './text.ts';

/** What landing a task would do. */
export interface LandingPlan {
  base: string;
  strategy: Strategy;
  verify: string[];
  /** Its agent is at work, so all the rest may change. */
  isWaiting: boolean;
  /** Their subjects. */
  commits: string[];
  /** Uncommitted files. */
  changed: string[];
  added: string[];
  leftOut: string[];
  /** Files that stop it. */
  held: { path: string; reason: string }[];
}

const VERBS: Record<Strategy, string> = { rebase: 'Rebase', squash: 'Squash', merge: 'Merge' };

/** A plan in words, naming at most `shown` files of each kind. */
export function describePlan(plan: LandingPlan, shown: number): { text: string; isWarning: boolean }[] {
  const { base, strategy, verify, commits, changed, added, leftOut, held } = plan;
  const names = (paths: string[]): string =>
    someOf(
      paths.map((path) => excerpt(path, 80)),
      shown,
    );
  const pending = changed.length + added.length;
  const parts = [commits.length && plural(commits.length, 'commit'), pending && plural(pending, 'uncommitted file')];
  const work = parts.filter(Boolean).join(' and ');
  const facts = [
    work
      ? `${VERBS[strategy]} ${work} ${strategy === 'merge' ? 'into' : 'onto'} ${base}`
      : `Nothing that ${base} lacks`,
    added.length && `New: ${names(added)}`,
    leftOut.length && `Left out, being copied in: ${names(leftOut)}`,
    verify.length ? `Verify with: ${excerpt(verify.join('; '), 120)}` : 'No verify is set',
  ];
  const warnings = [
    ...held.slice(0, shown).map(({ path, reason }) => `${names([path])} ${reason}`),
    held.length > shown && `${held.length - shown} more files are huge or look secret`,
    plan.isWaiting && 'Its agent is at work; what it has when its turn ends will land',
  ];
  return [...facts, ...warnings].flatMap((text, index) => (text ? [{ text, isWarning: index >= facts.length }] : []));
}
