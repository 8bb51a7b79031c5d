import { appendFileSync, renameSync, statSync } from 'node:fs';

export interface Log {
  info(message: string): void;
  error(message: string, cause?: unknown): void;
}

/** A log that moves to `<file>.1` when it passes `maxBytes`. */
export function openLog(file: string, maxBytes: number = 2 * 1024 * 1024): Log {
  const write = (level: string, message: string): void => {
    try {
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > maxBytes) renameSync(file, `${file}.1`);
      const text = message.replace(/[\x00-\x09\x0b-\x1f\x7f-\x9f]/g, ' ');
      appendFileSync(file, `${new Date().toISOString()} ${level} ${text}\n`, { mode: 0o600 });
    } catch {
      // A full disk must not turn a log line into a failure.
    }
  };
  return {
    info: (message) => write('info', message),
    error: (message, cause) =>
      write('error', cause === undefined ? message : `${message}: ${cause instanceof Error ? cause.stack : cause}`),
  };
}
