import type { Readable } from 'node:stream';
import type { Caller } from './caller.ts';
import type { Confirmation, ErrorKind } from './errors.ts';
import type { Terminal } from './operation.ts';

/** The daemon's socket carries one JSON value per line, and one request per connection. */
export interface Request {
  operation: string;
  input: unknown;
  caller: Caller;
  builtAt: number;
  /** Asks for the result as text for this terminal. */
  terminal?: Terminal;
}

export type Reply =
  /** Sent before any work. A request that ends without it did nothing, and can be made again. */
  | { type: 'accepted' }
  | { type: 'notice'; message: string }
  | { type: 'hand-over'; argv: string[] }
  | { type: 'result'; value: unknown }
  | { type: 'error'; message: string; kind: ErrorKind; confirmation?: Confirmation };

export const MAX_REQUEST_BYTES = 8 * 1024 * 1024;

/** Calls `onLine` for each whole line. A line longer than `limit` destroys the stream. */
export function readLines(stream: Readable, onLine: (line: string) => void, limit: number = Infinity): void {
  let partial = '';
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) onLine(line);
    if (partial.length > limit) stream.destroy(new Error(`a line is longer than ${limit} bytes`));
  });
}
