import { rmSync, writeFileSync } from 'node:fs';
import { readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { entryAt, makeDirectory, namesIn, writeAtomically } from '../files.ts';
import { commonDirectoryOf } from './directories.ts';
import { type Git, onDisk, quoted, type RawPath, SLOW } from './git.ts';
import { alsoReading, packCommits, withScratchObjects } from './objects.ts';
import type { Scan, StatusEntry } from './status.ts';

export const MAX_FILE_BYTES = 20 * 1024 * 1024;
const MAX_TOTAL_BYTES = 200 * 1024 * 1024;
const MAX_FILES = 10_000;

/** A worktree's files at one moment. With nothing uncommitted, `commit` is `head` itself. */
export interface Captured {
  commit: string;
  head: string | null;
}

/** A fixed time makes the same files the same commit. A late one keeps git's walks of history short. */
const COMMITTER = 'committer bough <> 4000000000 +0000';
const UNUSED_REF = 'refs/bough/unwritten';

/**
 * A bare repository of bough's own, which borrows the project's objects and is never seen by it. Uncommitted files
 * are stored byte for byte: no filter or line-ending rule is applied.
 */
export class SnapshotStore {
  readonly directory: string;
  readonly objects: string;
  readonly packs: string;

  constructor(directory: string) {
    this.directory = directory;
    this.objects = join(directory, 'objects');
    this.packs = join(this.objects, 'pack');
  }

  /** `known` are commits whose objects need no copy. `also` are files to take although git ignores them. */
  async capture(git: Git, scan: Scan, known: string[], also: RawPath[] = []): Promise<Captured> {
    this.prepare(git, scan);
    return withScratchObjects(git, { stores: [this.objects], parent: this.directory }, async (scratch) => {
      const settings = ['-c', 'fastimport.unpackLimit=0', '-c', 'core.fsync=none', '-c', 'core.compression=1'];
      const importFiles = (): Promise<string> =>
        scratch.with({ GIT_DIR: this.directory }).run([...settings, 'fast-import', '--quiet', '--done'], {
          ...SLOW,
          input: Readable.from(importStream(git.directory, scan, also), { objectMode: false }),
        });
      const commit = scan.head && !scan.entries.length && !also.length ? scan.head : await importFiles();
      if (!known.includes(commit)) await packCommits(scratch, this.packs, [commit], known);
      return { commit, head: scan.head };
    });
  }

  /** Named so that plain git can reach a snapshot, should bough's database ever be lost. */
  name(id: number, commit: string | null): void {
    const ref = join(this.directory, 'refs/snapshots', String(id));
    if (commit) writeAtomically(ref, `${commit}\n`);
    else rmSync(ref, { force: true });
  }

  reader(git: Git): Git {
    return alsoReading(git, this.objects);
  }

  /** What a snapshot left out: large or unreadable files, submodules and nested repositories. */
  async leftOut(git: Git, { commit, head }: Captured): Promise<RawPath[]> {
    if (commit === head) return [];
    const text = await this.reader(git).run(['cat-file', 'commit', commit]);
    return JSON.parse(text.slice(text.lastIndexOf('\n') + 1));
  }

  /** Rewrites the store as one pack that holds only what these commits need. */
  async compact(git: Git, commits: string[], anchors: string[]): Promise<void> {
    const old = namesIn(this.packs);
    const options = { stores: [this.objects], parent: this.directory };
    const names = await withScratchObjects(git, options, (scratch) =>
      packCommits(scratch, this.packs, commits, anchors),
    );
    const kept = names.split('\n').filter(Boolean);
    for (const file of old) if (!kept.some((name) => file.includes(name))) rmSync(join(this.packs, file));
  }

  private prepare(git: Git, { head }: Scan): void {
    if (entryAt(join(this.directory, 'HEAD'))) return;
    for (const folder of ['objects/pack', 'objects/info', 'refs', 'info']) {
      makeDirectory(join(this.directory, folder), 0o700);
    }
    const format = head?.length === 64 ? '1\n[extensions]\nobjectformat = sha256' : '0';
    const files = {
      'objects/info/alternates': join(commonDirectoryOf(git.directory), 'objects'),
      'info/attributes': '* -text -eol -filter -ident -working-tree-encoding',
      config: `[core]\nsymlinks = true\nrepositoryformatversion = ${format}`,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(this.directory, name), `${text}\n`);
    writeAtomically(join(this.directory, 'HEAD'), 'ref: refs/heads/none\n');
  }
}

function command(words: string, path: RawPath, rest: string = ''): Buffer {
  return Buffer.from(`${words} ${quoted(path)}\n${rest}`, 'latin1');
}

/** Reading a deleted file's path could follow a link that has replaced its directory. */
function isDeleted({ code, isConflicted }: StatusEntry): boolean {
  return !isConflicted && code.includes('D');
}

async function* importStream(directory: string, scan: Scan, also: RawPath[]): AsyncGenerator<Buffer | string> {
  const leftOut = scan.entries.filter((entry) => entry.isSubmodule).map(({ path }) => path);
  const entries = scan.entries.filter((entry) => !entry.isSubmodule);
  const deletions = entries.filter(isDeleted).map(({ path }) => command('D', path));
  const changes: Buffer[] = [];
  let total = 0;
  for (const path of new Set([...entries.filter((entry) => !isDeleted(entry)).map(({ path }) => path), ...also])) {
    const file = onDisk(directory, path);
    const stat = changes.length < MAX_FILES ? entryAt(file) : undefined;
    if (stat === null || (stat?.isDirectory() && !path.endsWith('/'))) {
      deletions.push(command('D', path));
      continue;
    }
    const fits = !!stat && stat.size <= MAX_FILE_BYTES && total + stat.size <= MAX_TOTAL_BYTES;
    const reading = stat?.isSymbolicLink() ? readlink(file, 'buffer') : fits && stat.isFile() ? readFile(file) : null;
    const content = await reading?.catch(() => null);
    if (!stat || !content) {
      leftOut.push(path.replace(/\/$/, ''));
      continue;
    }
    total += content.length;
    const mode = stat.isSymbolicLink() ? '120000' : stat.mode & 0o100 ? '100755' : '100644';
    changes.push(command(`M ${mode} :${changes.length + 2}`, path));
    yield `blob\nmark :${changes.length + 1}\ndata ${content.length}\n`;
    yield content;
  }
  const message = `Snapshot\n\nLeft out:\n${JSON.stringify(leftOut)}`;
  yield `commit ${UNUSED_REF}\nmark :1\n${COMMITTER}\ndata ${Buffer.byteLength(message)}\n${message}\n`;
  if (scan.head) yield `from ${scan.head}\n`;
  yield Buffer.concat([...deletions, ...changes]);
  // A ref that is reset to nothing is never written.
  yield `\nget-mark :1\nreset ${UNUSED_REF}\n\ndone\n`;
}
