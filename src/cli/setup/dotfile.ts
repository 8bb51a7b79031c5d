import { existsSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { BoughError, hasCode, messageOf } from '../../core/errors.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { resolvedPath } from '../../drivers/files.ts';
import { partText, withBlock } from './block.ts';

/** One byte to a character, so that a file in any encoding is written back as it was. */
const BYTES = 'latin1';

function decode(bytes: string): string {
  return Buffer.from(bytes, BYTES).toString();
}

/** A file of the user's, in which setup keeps one marked block. */
export class Dotfile {
  readonly path: string;
  readonly name: string;

  constructor(path: string) {
    this.path = path;
    this.name = abbreviateHome(path);
  }

  exists(): boolean {
    return existsSync(this.path);
  }

  /** The lines in the block; null if there is none. */
  ours(): string[] | null {
    return partText(this.read() ?? '', this.name).lines?.map(decode) ?? null;
  }

  /** Whether a line of the user's own matches, comments aside. */
  mentions(pattern: RegExp | string): boolean {
    const { before, after } = partText(this.read() ?? '', this.name);
    const own = decode(before + after).replace(/^[ \t]*#.*/gm, '');
    return typeof pattern === 'string' ? own.includes(pattern) : pattern.test(own);
  }

  /** Sets the block, or removes it if there are no lines. False if the file is read-only. */
  save(lines: string[]): boolean {
    const old = this.read();
    // Root could write it all the same.
    if (old !== null && !(statSync(this.path).mode & 0o200)) return false;
    const encoded = lines.map((line) => Buffer.from(line).toString(BYTES));
    try {
      this.write(withBlock(old, encoded, this.name), old !== null);
      return true;
    } catch (error) {
      if (hasCode(error, 'EACCES', 'EPERM', 'EROFS')) return false;
      throw error;
    }
  }

  private read(): string | null {
    try {
      return readFileSync(this.path, BYTES);
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
      throw new BoughError(`Cannot read ${this.name}: ${messageOf(error)}`);
    }
  }

  /** In place, which keeps links and owner, and never emptied first, so that a full disk loses nothing. */
  private write(text: string | null, exists: boolean): void {
    if (text === null) {
      rmSync(resolvedPath(this.path), { force: true });
      return;
    }
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileSync(this.path, text, { encoding: BYTES, flag: exists ? 'r+' : 'w' });
    truncateSync(this.path, text.length);
  }
}

/** Of the files that a program reads: the one with the block, else the first that exists, else the first. */
export function chooseAmong(files: Dotfile[]): Dotfile {
  return files.find((file) => file.ours()) ?? files.find((file) => file.exists()) ?? (files[0] as Dotfile);
}
