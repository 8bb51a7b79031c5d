import { type Environment, run } from '../process.ts';
import { DEADLINE_MS, onPath } from './route.ts';

export function isWsl(env: Environment): boolean {
  return Boolean(env.WSL_DISTRO_NAME || env.WSL_INTEROP);
}

export function hasPowerShell(env: Environment): boolean {
  return isWsl(env) && onPath('powershell.exe')(env);
}

/** An expression for any text. Base64 has nothing that Windows' or PowerShell's quoting rules could act on. */
export function powerShellText(text: string): string {
  return `([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('${Buffer.from(text).toString('base64')}')))`;
}

export function runPowerShell(statements: string[], env: Environment): Promise<string> {
  const script = ["$ErrorActionPreference = 'Stop'", ...statements].join('; ');
  // A cold start alone can take seconds.
  const timeoutMs = 2 * DEADLINE_MS;
  return run('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script], { env, timeoutMs });
}
