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
  /** False for `claude -p`, SDK runs and background sessions. */
  isInteractive: boolean;
  /** Its id under Claude's own supervisor, if it runs in the background. */
  job?: string;
  startedAt?: number;
  changedAt?: number;
  /** Where it takes messages from other sessions. */
  peerSocket?: string;
}

const optional = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);

const sessionSchema = z.object({
  pid: z.int().positive(),
  sessionId: z.string(),
  cwd: z.string().catch(''),
  name: optional(z.string()),
  kind: optional(z.string()),
  entrypoint: optional(z.string()),
  messagingSocketPath: optional(z.string()),
  jobId: optional(z.string()),
  startedAt: optional(z.number()),
  procStart: optional(z.string()),
  status: optional(z.enum(['idle', 'busy', 'shell', 'waiting'])),
  waitingFor: optional(z.string()),
  statusUpdatedAt: optional(z.number()),
});

const WAITING_FOR: Record<string, WaitingFor> = { 'permission prompt': 'permission', 'input needed': 'question' };

export function parseSession(value: unknown, directory: string): LiveSession {
  const file = sessionSchema.parse(value);
  return {
    pid: file.pid,
    startTime: file.procStart,
    sessionId: file.sessionId,
    transcript: join(directory, 'projects', projectFolder(file.cwd), `${file.sessionId}.jsonl`),
    cwd: file.cwd,
    name: file.name ?? '',
    isInteractive: (file.kind ?? 'interactive') === 'interactive' && !file.entrypoint?.startsWith('sdk'),
    job: file.jobId,
    startedAt: file.startedAt,
    state: file.status,
    waitingFor: file.status === 'waiting' ? (WAITING_FOR[file.waitingFor ?? ''] ?? 'dialog') : undefined,
    changedAt: file.statusUpdatedAt,
    peerSocket: file.messagingSocketPath,
  };
}

const MAX_FOLDER_LENGTH = 200;

/** The name under which Claude keeps the transcripts of a working directory. */
export function projectFolder(cwd: string): string {
  const name = cwd.replace(/[^A-Za-z0-9]/g, '-');
  if (name.length <= MAX_FOLDER_LENGTH) return name;
  const hash = cwd.split('').reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, MAX_FOLDER_LENGTH)}-${Math.abs(hash).toString(36)}`;
}

export function configDirectoryOf(transcript: string): string | undefined {
  return /^(\/.*)\/projects\/[^/]+\/[^/]+\.jsonl$/.exec(transcript)?.[1];
}

export function configDirectory(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude');
}

/** The environment in which Claude uses this config directory. */
export function withConfigDirectory(env: Environment, directory: string): Environment {
  // Naming the default directory is not the same as naming none: Claude would start a second .claude.json in it.
  return { ...env, CLAUDE_CONFIG_DIR: directory === configDirectory({ HOME: env.HOME }) ? undefined : directory };
}

/** The same facts from Claude's public command, for when its files cannot be read. It takes about 150 ms. */
export async function askForSessions(directory: string, base: Environment): Promise<LiveSession[]> {
  const env = withConfigDirectory(base, directory);
  const entries = z.array(z.looseObject({})).parse(JSON.parse(await run('claude', ['agents', '--json'], { env })));
  return entries.filter((entry) => entry.pid).map((entry) => parseSession({ ...entry, jobId: entry.id }, directory));
}
