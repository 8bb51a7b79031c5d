import { isUtf8 } from 'node:buffer';
import { constants } from 'node:fs';
import { lstat, open, readlink, realpath } from 'node:fs/promises';
import { dirname } from 'node:path';
import { hasCode } from '../../core/errors.ts';
import { isBinary } from '../../drivers/git/diff.ts';
import { onDisk, type RawPath } from '../../drivers/git/git.ts';

export type FileContent =
  | { kind: 'text'; text: string; size: number; isCut: boolean; isUtf8: boolean }
  | { kind: 'binary'; size: number }
  | { kind: 'link'; target: string }
  /** To git, a directory in a file's place is a submodule or a nested repository. */
  | { kind: 'directory' | 'special' | 'missing' | 'unreadable' };

const MAX_READ_BYTES = 2 * 1024 * 1024;
/** As far as git looks for a NUL. */

async function hasNoLinks(path: RawPath): Promise<boolean> {
  return (await realpath(Buffer.from(path, 'latin1'), 'latin1')) === path;
}

async function readStart(file: Buffer): Promise<FileContent> {
  // An agent may have put a link or a pipe in its place since it was looked at.
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const { size } = await handle.stat();
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(Math.min(size, MAX_READ_BYTES)));
    const read = buffer.subarray(0, bytesRead);
    if (isBinary(read)) return { kind: 'binary', size };
    const isCut = size > MAX_READ_BYTES;
    const wholeLines = isCut ? read.subarray(0, read.lastIndexOf('\n') + 1) : read;
    // Half a line is dropped, unless it is most of what there is.
    const kept = wholeLines.length > read.length / 2 ? wholeLines : read;
    return { kind: 'text', text: kept.toString(), size, isCut, isUtf8: isUtf8(wholeLines) };
  } finally {
    await handle.close();
  }
}

/** The start of a file in a checkout. No link is followed, so nothing outside it is read. */
export async function readContent(root: string, path: RawPath): Promise<FileContent> {
  const file = onDisk(root, path);
  try {
    if (!(await hasNoLinks(dirname(file.toString('latin1'))))) return { kind: 'missing' };
    const entry = await lstat(file);
    if (entry.isSymbolicLink()) return { kind: 'link', target: await readlink(file) };
    if (entry.isFile()) return await readStart(file);
    return { kind: entry.isDirectory() ? 'directory' : 'special' };
  } catch (error) {
    return { kind: hasCode(error, 'ENOENT', 'ENOTDIR') ? 'missing' : 'unreadable' };
  }
}
