import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { Environment } from '../../../core/caller.ts';
import type { WaitingFor } from '../../../core/model.ts';
import { run } from '../../process.ts';
import type { AgentReport } from '../agent.ts';

/** A running Claude Code, as its own `sessions/<pid>.json` describes it. */
export interface LiveSession extends AgentReport {
  pid: number;
  startTime?: string;
  cwd: string;
  name: string;
  pane: string | null;
  /** False for `claude -p`, SDK runs and background sessions. */
  isInteractive: boolean;
  changedAt?: number;
}

const optional = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);

const sessionSchema = z.object({
  pid: z.int().positive(),
  sessionId: z.string(),
  cwd: z.string().catch(''),
  name: optional(z.string()),
  kind: optional(z.string()),
  entrypoint: optional(z.string()),
  procStart: optional(z.string()),
  tmux: optional(z.string()),
  status: optional(z.enum(['idle', 'busy', 'shell', 'waiting'])),
  waitingFor: optional(z.string()),
  statusUpdatedAt: optional(z.number()),
});

const WAITING_FOR: Record<string, WaitingFor> = { 'permission prompt': 'permission', 'input needed': 'question' };

export function parseSession(value: unknown): LiveSession {
  const file = sessionSchema.parse(value);
  return {
    pid: file.pid,
    startTime: file.procStart,
    sessionId: file.sessionId,
    cwd: file.cwd,
    name: file.name ?? '',
    pane: file.tmux?.match(/%\d+$/)?.[0] ?? null,
    isInteractive: (file.kind ?? 'interactive') === 'interactive' && !file.entrypoint?.startsWith('sdk'),
    state: file.status,
    waitingFor: file.status === 'waiting' ? (WAITING_FOR[file.waitingFor ?? ''] ?? 'dialog') : undefined,
    changedAt: file.statusUpdatedAt,
  };
}

export function configDirectory(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude');
}

/** The same facts from Claude's public command, for when its files cannot be read. It takes about 150 ms. */
export async function askForSessions(env: Environment): Promise<LiveSession[]> {
  const entries = z.array(z.looseObject({})).parse(JSON.parse(await run('claude', ['agents', '--json'], { env })));
  return entries.filter((entry) => entry.pid).map(parseSession);
}
