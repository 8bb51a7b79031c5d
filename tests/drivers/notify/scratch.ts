import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Environment } from '../../../src/drivers/process.ts';

export const AWKWARD = `--help "a" 'b' $(echo c) \`echo d\` $HOME <b>e</b> & \\n; 🙂`;

/** A directory that is the whole PATH, holding fake programs that record how they were called. */
export class Scratch {
  readonly dir = mkdtempSync(join(tmpdir(), 'bough-notify-'));
  readonly env: Environment = { PATH: this.dir, HOME: this.dir };

  constructor() {
    onTestFinished(() => rmSync(this.dir, { recursive: true, force: true }));
  }

  fake(name: string, script: string = ''): void {
    const record = `printf '%s\\0' "$@" > "$0.args"; echo $$ >> "$0.pids"`;
    writeFileSync(join(this.dir, name), `#!/bin/sh\nPATH=$PATH:/usr/bin:/bin\n${record}\n${script}\n`, { mode: 0o755 });
  }

  read(name: string): string {
    const file = join(this.dir, name);
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  }

  /** The arguments of the latest call. */
  args(name: string): string[] {
    return this.read(`${name}.args`).split('\0').slice(0, -1);
  }

  pids(name: string): number[] {
    return this.read(`${name}.pids`).split('\n').filter(Boolean).map(Number);
  }
}

/** The texts embedded in a PowerShell script. */
export function powerShellTexts(args: string[]): string[] {
  const matches = args.join(' ').matchAll(/FromBase64String\('(.*?)'\)/g);
  return [...matches].map(([, text = '']) => Buffer.from(text, 'base64').toString());
}
