export type Direction = 'up' | 'down' | 'top' | 'bottom';

interface Positioned {
  position: number;
}

export function byPosition(a: Positioned, b: Positioned): number {
  return a.position - b.position;
}

export function lastPosition(items: Positioned[]): number {
  return items.reduce((last, item) => Math.max(last, item.position), 0) + 1;
}

/** The position that moves `item` among its siblings, leaving theirs as they are. */
export function movedPosition<T extends Positioned>(siblings: T[], item: T, direction: Direction): number {
  const sorted = siblings.toSorted(byPosition);
  const others = sorted.filter((other) => other !== item);
  const index = sorted.indexOf(item);
  const wanted = { up: index - 1, down: index + 1, top: 0, bottom: others.length }[direction];
  const target = Math.max(0, Math.min(others.length, wanted));
  const [before, after] = [others[target - 1]?.position, others[target]?.position];
  if (target === index) return item.position;
  if (before !== undefined && after !== undefined) return (before + after) / 2;
  return before === undefined ? (after ?? 0) - 1 : before + 1;
}
