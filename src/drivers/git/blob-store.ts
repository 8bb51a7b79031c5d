import { lstatSync, rmSync } from 'node:fs';
import { readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { type Change, LINK_MODE, type Side, SUBMODULE_MODE } from '../../core/diff.ts';
import { entryAt, makeDirectory, namesIn } from '../files.ts';
import { linesIn } from './changes.ts';
import { isBinary, MAX_DIFF_BYTES, readBlob } from './diff.ts';
import { type Git, lineList, onDisk, quoted, type RawPath, readable } from './git.ts';
import { alsoReading } from './objects.ts';
import { resolveCommit } from './repository.ts';
import { parentsOf } from './restore-files.ts';
import { writeBlob } from './staging.ts';

/** A file's times are only as fine as the kernel's tick, so one that has just changed may change again unseen. */
const TICK_MS = 20;
const MAX_REMEMBERED = 20_000;
const KEEP_UNUSED_MS = 86_400_000;

/** Stands in for the blob of a file that is too large, or cannot be read. */
const UNREAD = 'unread ';

export function isUnread(side: Side | null): boolean {
  return !!side?.blob?.startsWith(UNREAD);
}

/** Whether it has content to compare. A side that is not there counts as empty. */
export function isReadable(side: Side | null): boolean {
  return side?.mode !== SUBMODULE_MODE && !isUnread(side);
}

export interface WorkingFile {
  mode: string;
  size: number;
  /** Differs whenever the content may. */
  stamp: string;
}

/** By checkout, path and stamp, so that a live view reads only what has changed. */
const remembered = new Map<string, { blob?: string; lines?: number | null }>();

/** Working files as blobs, in an object directory of bough's own, so that they can be compared with any version. */
export class BlobStore {
  /** Reads the repository's objects and ours. */
  readonly reader: Git;
  readonly stores: string[];
  private readonly git: Git;
  private readonly directory: string;

  constructor(git: Git, directory: string, otherStores: string[]) {
    makeDirectory(directory, 0o700);
    this.git = git;
    this.directory = directory;
    this.stores = [directory, ...otherStores.filter(entryAt)];
    this.reader = alsoReading(git, ...this.stores);
  }

  look(path: RawPath): WorkingFile | null {
    const stat = entryAt(onDisk(this.git.directory, path));
    if (!stat || (stat.isDirectory() && !entryAt(onDisk(this.git.directory, `${path}/.git`)))) return null;
    const plain = stat.mode & 0o100 ? '100755' : '100644';
    const mode = stat.isSymbolicLink() ? LINK_MODE : stat.isDirectory() ? SUBMODULE_MODE : plain;
    const isFresh = Math.abs(Date.now() - stat.ctimeMs) < TICK_MS;
    return { mode, size: stat.size, stamp: [stat.ino, stat.size, isFresh ? Math.random() : stat.ctimeMs].join() };
  }

  /** Whether a directory above it is now a link, so that the path leads to some other file. */
  isBeyondLink(path: RawPath): boolean {
    return parentsOf(path).some((parent) => entryAt(onDisk(this.git.directory, parent))?.isSymbolicLink());
  }

  /** Null if it is binary, too large or unreadable. */
  async countLines(path: RawPath, file: WorkingFile): Promise<number | null> {
    const facts = this.factsOf(path, file);
    if (facts.lines !== undefined) return facts.lines;
    const content = await this.read(path, file);
    facts.lines = content && !isBinary(content) ? linesIn(content) : null;
    return facts.lines;
  }

  /** Each change's new side with its blob, as `git add` would make it. */
  async resolve(changes: Pick<Change, 'path' | 'from' | 'to'>[]): Promise<(Side | null)[]> {
    const toFilter: { path: RawPath; side: Side; facts: { blob?: string } }[] = [];
    const sides: (Side | null)[] = [];
    for (const { path, from, to } of changes) {
      const file = to && !to.blob ? this.look(path) : null;
      const side = file && to ? { mode: to.mode, blob: null as string | null } : to?.blob ? to : null;
      sides.push(side);
      if (!file || !side) continue;
      const facts = this.factsOf(path, file);
      if (file.mode === SUBMODULE_MODE || !facts.blob || !this.holds(facts.blob)) {
        facts.blob = await this.unfilteredBlob(path, file, from);
      }
      side.blob = facts.blob ?? null;
      if (!side.blob) toFilter.push({ path, side, facts });
    }
    if (!toFilter.length) return sides;
    const input = Buffer.from(toFilter.map(({ path }) => `${quoted(path)}\n`).join(''), 'latin1');
    const blobs = await this.writer().run(['-c', 'core.safecrlf=false', 'hash-object', '-w', '--stdin-paths'], {
      input,
    });
    for (const [index, blob] of blobs.split('\n').entries()) {
      const { side, facts } = toFilter[index] ?? {};
      if (side && facts) side.blob = facts.blob = blob;
    }
    return sides;
  }

  /** A blob that was only staged, or was rebased away, may have gone with `git gc`. */
  async canRead(...blobs: (string | null | undefined)[]): Promise<boolean> {
    const elsewhere = blobs.filter((blob): blob is string => !!blob && !this.holds(blob));
    if (!elsewhere.length) return true;
    return !(await this.reader.run(['cat-file', '--batch-check'], lineList(elsewhere))).includes('missing');
  }

  write(content: string | Buffer): Promise<string> {
    return writeBlob(this.writer(), content);
  }

  /** Deletes the blobs that are not in `needed`, once no open view is likely to be showing them. */
  prune(needed: Set<string | null | undefined>): void {
    for (const prefix of namesIn(this.directory).filter((name) => name.length === 2)) {
      for (const rest of namesIn(join(this.directory, prefix)).filter((name) => !needed.has(prefix + name))) {
        const file = join(this.directory, prefix, rest);
        if (lstatSync(file).mtimeMs < Date.now() - KEEP_UNUSED_MS) rmSync(file);
      }
    }
  }

  /** Undefined for an ordinary file, which goes through the repository's filters. */
  private async unfilteredBlob(path: RawPath, file: WorkingFile, from: Side | null): Promise<string | undefined> {
    const unread = UNREAD + file.stamp;
    if (file.mode === SUBMODULE_MODE) {
      return (await resolveCommit(this.git.at(join(this.git.directory, readable(path))), 'HEAD')) ?? unread;
    }
    const content = await this.read(path, file);
    if (!content) return unread;
    // `git add` leaves the line ends of a file that was committed with CRLF. `hash-object` cannot know of that.
    const keepsReturns = async (): Promise<boolean> =>
      content.includes('\r\n') &&
      !isBinary(content) &&
      !!from?.blob &&
      isReadable(from) &&
      (await readBlob(this.reader, from.blob)).includes('\r\n');
    return file.mode === LINK_MODE || (await keepsReturns()) ? this.write(content) : undefined;
  }

  private async read(path: RawPath, { mode, size }: WorkingFile): Promise<Buffer | null> {
    if (mode === SUBMODULE_MODE || size > MAX_DIFF_BYTES) return null;
    const file = onDisk(this.git.directory, path);
    if (mode !== LINK_MODE && !entryAt(file)?.isFile()) return null;
    // The agent may delete it at any moment.
    return (mode === LINK_MODE ? readlink(file, 'buffer') : readFile(file)).catch(() => null);
  }

  private holds(blob: string): boolean {
    return !!entryAt(join(this.directory, blob.slice(0, 2), blob.slice(2)));
  }

  private writer(): Git {
    return this.git.with({ GIT_OBJECT_DIRECTORY: this.directory });
  }

  private factsOf(path: RawPath, { stamp }: WorkingFile): { blob?: string; lines?: number | null } {
    if (remembered.size > MAX_REMEMBERED) remembered.clear();
    const key = [this.directory, path, stamp].join('\0');
    const facts = remembered.get(key) ?? {};
    remembered.set(key, facts);
    return facts;
  }
}
