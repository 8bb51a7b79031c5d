const UP = 1;
const DOWN = 2;
const LEFT = 4;
const RIGHT = 8;
/** By the sum of the sides that a cell's line reaches. */
const BOXES = ' │││─╯╮┤─╰╭├─┴┬┼';

export const COMMIT_GLYPH = '•';
export const MERGE_GLYPH = '◆';

/** Lays out commits, children first, one row each. A lane is two cells wide, and leads down to a commit. */
export class Lanes {
  private readonly awaited: (string | null)[];
  /** The first lane is kept for the trunk, and is blank until something leads into it. */
  private isTrunkBlank: boolean;

  constructor(trunk: string | null) {
    this.awaited = [trunk];
    this.isTrunkBlank = !!trunk;
  }

  add(id: string, parents: string[]): string {
    const { awaited } = this;
    const sides = awaited.map((commit, lane): number => (commit && (lane || !this.isTrunkBlank) ? UP : 0));
    const freeLane = (): number => {
      const free = awaited.findIndex((commit, lane) => !commit && !sides[lane]);
      return free === -1 ? awaited.length : free;
    };
    const arriving = awaited.flatMap((commit, lane) => (commit === id ? lane : []));
    const own = arriving[0] ?? freeLane();
    for (const lane of arriving) awaited[lane] = null;
    sides[own] = UP;

    const leaving = parents.map((parent, index) => {
      const existing = awaited.indexOf(parent);
      // A branch joins a lane to its left at once, so that many tasks on one base take few lanes.
      const joins = existing !== -1 && (index > 0 || existing < own);
      const lane = joins ? existing : index ? freeLane() : own;
      awaited[lane] = parent;
      return lane;
    });
    const linked = [own, ...arriving, ...leaving];
    if (linked.includes(0)) this.isTrunkBlank = false;
    const [from, to] = [Math.min(...linked), Math.max(...linked)];

    const cells = Array.from({ length: Math.max(awaited.length, own + 1) }, (_, lane) => {
      const down = awaited[lane] && (lane || !this.isTrunkBlank) ? DOWN : 0;
      const across = (lane > from && lane <= to ? LEFT : 0) | (lane >= from && lane < to ? RIGHT : 0);
      // A lane that is only crossed is drawn unbroken, so that it is not taken for a join.
      const box = BOXES[(sides[lane] ?? 0) | down | (down && !linked.includes(lane) ? 0 : across)];
      return (lane === own ? (parents.length > 1 ? MERGE_GLYPH : COMMIT_GLYPH) : box) + (across & RIGHT ? '─' : ' ');
    });
    while (awaited.length && !awaited.at(-1)) awaited.pop();
    return cells.join('').trimEnd();
  }
}
