import { codeLine } from '../../../core/text.ts';
import { type RawPath, readable } from '../../../drivers/git/git.ts';
import type { FileMark } from '../../../features/files/listing.ts';
import type { TextMatch } from '../../../features/files/search.ts';

/** A row of the list: a folder, a file, or a line that a search found. */
export interface Entry {
  /** A folder's ends in a slash. */
  path: RawPath;
  /** In the tree, the folder that it is listed under, and how deep that is. */
  parent?: RawPath;
  depth?: number;
  /** Where a search by name matched its shown path. */
  hits?: number[];
  match?: TextMatch;
}

export function isFolder({ path }: Entry): boolean {
  return path.endsWith('/');
}

export function shownPath(path: RawPath): string {
  return /^[ -~]*$/.test(path) ? path : codeLine(readable(path).replaceAll('\t', '␉'));
}

function firstFrom(sorted: RawPath[], wanted: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? '') < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

function childrenIn(sorted: RawPath[], folder: RawPath): RawPath[] {
  const children: RawPath[] = [];
  let index = firstFrom(sorted, folder);
  for (let path = sorted[index]; path?.startsWith(folder); path = sorted[index]) {
    const slash = path.indexOf('/', folder.length);
    children.push(slash === -1 ? path : path.slice(0, slash + 1));
    // `0` is the character after `/`, so this leaps over all that the folder holds.
    index = slash === -1 ? index + 1 : firstFrom(sorted, `${path.slice(0, slash)}0`);
  }
  return children;
}

/** A folding tree over sorted paths. No node is built for what is folded away, so size costs next to nothing. */
export class FileTree {
  private tracked: RawPath[] = [];
  private changed: RawPath[] = [];
  /** Changed files that are not in the index. */
  private others: RawPath[] = [];
  private marks = new Map<RawPath, FileMark>();
  private readonly unfolded = new Set<RawPath>();

  get size(): number {
    return this.tracked.length + this.others.length;
  }

  get paths(): RawPath[] {
    return this.tracked.concat(this.others);
  }

  setTracked(listing: string): void {
    this.tracked = listing.split('\0');
    this.tracked.pop();
    this.findOthers();
  }

  setChanged(marks: [RawPath, FileMark][]): void {
    this.marks = new Map(marks);
    this.changed = [...this.marks.keys()].sort();
    this.findOthers();
  }

  markOf(path: RawPath): FileMark | undefined {
    return this.marks.get(path);
  }

  holdsChanges(folder: RawPath): boolean {
    return !!this.changed[firstFrom(this.changed, folder)]?.startsWith(folder);
  }

  /** The changed file that the tree lists after or before `path`, going round at the ends. */
  changedBeside(path: RawPath, step: 1 | -1): RawPath | undefined {
    // Folders come before the files beside them.
    const rank = (one: RawPath): string => one.replace(/([^/]+)\//g, '\0$1/');
    const order = [...new Set([...this.changed, path].map(rank))].sort();
    const next = order.at((order.indexOf(rank(path)) + step) % order.length)?.replaceAll('\0', '');
    return this.marks.has(next ?? '') ? next : undefined;
  }

  isUnfolded(folder: RawPath): boolean {
    return this.unfolded.has(folder);
  }

  toggle(folder: RawPath): void {
    if (!this.unfolded.delete(folder)) this.unfolded.add(folder);
  }

  reveal(path: RawPath): void {
    for (const { index } of path.matchAll(/\//g)) this.unfolded.add(path.slice(0, index + 1));
  }

  /** Folders first. One that holds only another is joined to it, as `src/main/java/`. */
  children(parent: RawPath, depth: number, limit: number = Infinity): Entry[] {
    const paths = this.within(parent);
    return [...paths.filter((path) => path.endsWith('/')), ...paths.filter((path) => !path.endsWith('/'))]
      .slice(0, limit)
      .map((path) => ({ path: path.endsWith('/') ? this.deepest(path) : path, parent, depth }));
  }

  rows(parent: RawPath = '', depth: number = 0, rows: Entry[] = []): Entry[] {
    for (const entry of this.children(parent, depth)) {
      rows.push(entry);
      if (this.unfolded.has(entry.path)) this.rows(entry.path, depth + 1, rows);
    }
    return rows;
  }

  private within(folder: RawPath): RawPath[] {
    const [tracked, others] = [childrenIn(this.tracked, folder), childrenIn(this.others, folder)];
    return others.length ? [...new Set(tracked.concat(others))].sort() : tracked;
  }

  private deepest(folder: RawPath): RawPath {
    // In sorted lists, the first and last paths share whatever they all do.
    const ends = [this.tracked, this.others]
      .flatMap((sorted) => [
        sorted[firstFrom(sorted, folder)],
        sorted[firstFrom(sorted, `${folder.slice(0, -1)}0`) - 1],
      ])
      .filter((path) => path?.startsWith(folder));
    const inner = ends[0]?.slice(0, ends[0].indexOf('/', folder.length) + 1);
    return inner && ends.every((path) => path?.startsWith(inner)) ? this.deepest(inner) : folder;
  }

  private findOthers(): void {
    this.others = this.changed.filter((path) => this.tracked[firstFrom(this.tracked, path)] !== path);
  }
}
