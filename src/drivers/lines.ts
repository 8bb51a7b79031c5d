import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** One line of a file of JSON lines. */
export interface FileLine {
  offset: number;
  /** Where the next line starts. */
  end: number;
  /** Without the newline, and only good until the loop moves on or ends. Null for a line that is too long to hold. */
  bytes: Buffer | null;
}

export const MAX_LINE_BYTES = 8 * 1024 * 1024;
const FIRST_READ_BYTES = 16 * 1024;
const LARGEST_READ_BYTES = 256 * 1024;
const NEWLINE = 10;

/** The line's value. Undefined if it is malformed or too long. */
export function parseLine({ bytes }: Pick<FileLine, 'bytes'>): unknown {
  try {
    return bytes ? JSON.parse(bytes.toString()) : undefined;
  } catch {
    return undefined;
  }
}

/** A last line with no newline is still being written, unless it is whole already. */
function isWhole(bytes: Buffer | null): boolean {
  return bytes?.at(-1) === '}'.charCodeAt(0) && parseLine({ bytes }) !== undefined;
}

/** Left by the last reader. A new one for each of a thousand files keeps the garbage collector busy. */
let spare: Buffer | null = null;

/** The lines from an offset on, in bounded memory. Reads block, so the daemon takes a few at a time. */
export function* linesFrom(file: string, from: number = 0): Generator<FileLine, void> {
  const descriptor = openSync(file, 'r');
  const usual = spare ?? Buffer.allocUnsafe(LARGEST_READ_BYTES * 2);
  spare = null;
  try {
    let buffer = usual;
    let [offset, position, held] = [from, from, 0];
    for (let size = FIRST_READ_BYTES; ; size = Math.min(size * 2, LARGEST_READ_BYTES)) {
      const count = readSync(descriptor, buffer, held, size, position);
      if (!count) break;
      const base = position - held;
      const filled = buffer.subarray(0, held + count);
      position += count;
      for (let at = filled.indexOf(NEWLINE, held); at >= 0; at = filled.indexOf(NEWLINE, at + 1)) {
        const end = base + at + 1;
        const isTooLong = end - 1 - offset > MAX_LINE_BYTES;
        if (end - 1 > offset) yield { offset, end, bytes: isTooLong ? null : filled.subarray(offset - base, at) };
        offset = end;
      }
      held = position - offset > MAX_LINE_BYTES ? 0 : position - offset;
      if (held + LARGEST_READ_BYTES > buffer.length) buffer = Buffer.allocUnsafe(buffer.length * 2);
      filled.copy(buffer, 0, filled.length - held);
    }
    const bytes = buffer.subarray(0, held);
    if (isWhole(bytes)) yield { offset, end: position, bytes };
  } finally {
    spare = usual;
    closeSync(descriptor);
  }
}

/** The lines that end by an offset, or by the end of the file, the last one first. */
export function* linesBefore(file: string, before: number = Infinity): Generator<FileLine, void> {
  const descriptor = openSync(file, 'r');
  try {
    let end = Math.min(before, fstatSync(descriptor).size);
    let [position, size] = [end, FIRST_READ_BYTES];
    // The bytes of the line in hand that later chunks held.
    let pieces: Buffer[] = [];
    let isTerminated = false;
    const take = (offset: number, start: Buffer): FileLine | null => {
      const length = end - offset - Number(isTerminated);
      const bytes = length > MAX_LINE_BYTES ? null : pieces.length ? Buffer.concat([start, ...pieces]) : start;
      const line = length && (isTerminated || isWhole(bytes)) ? { offset, end, bytes } : null;
      [end, pieces, isTerminated] = [offset, [], true];
      return line;
    };
    while (position > 0) {
      let chunk = Buffer.allocUnsafe(Math.min(size, position));
      position -= chunk.length;
      size = Math.min(size * 2, LARGEST_READ_BYTES);
      // The file has shrunk meanwhile.
      if (readSync(descriptor, chunk, 0, chunk.length, position) < chunk.length) return;
      for (let at = chunk.lastIndexOf(NEWLINE); at >= 0; at = chunk.lastIndexOf(NEWLINE)) {
        const line = take(position + at + 1, chunk.subarray(at + 1));
        if (line) yield line;
        chunk = chunk.subarray(0, at);
      }
      pieces = end - position > MAX_LINE_BYTES + 1 ? [] : [chunk, ...pieces];
    }
    const first = take(0, Buffer.alloc(0));
    if (first) yield first;
  } finally {
    closeSync(descriptor);
  }
}
