import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { foldersIn } from './transcript-files.ts';

/** A session under Claude's own supervisor, running or not. */
export interface Job {
  id: string;
  sessionId: string;
  /** Claude's config directory. */
  directory: string;
  name: string;
  cwd: string;
  /** The worktree that Claude made for it, and deletes with it. */
  worktree: string | null;
  updatedAt: number;
}

const stateSchema = z.object({
  sessionId: z.string(),
  resumeSessionId: z.string().optional().catch(undefined),
  name: z.string().catch(''),
  cwd: z.string().catch(''),
  worktreePath: z.string().nullable().catch(null),
  updatedAt: z.string().catch(''),
});

/** Read from the supervisor's files, since `claude agents` takes longer than a whole listing may. */
export function jobsIn(directory: string): Job[] {
  return foldersIn(join(directory, 'jobs')).flatMap((folder) => {
    try {
      const state = stateSchema.parse(JSON.parse(readFileSync(join(folder, 'state.json'), 'utf8')));
      const { name, cwd, worktreePath: worktree } = state;
      const sessionId = state.resumeSessionId ?? state.sessionId;
      const updatedAt = Date.parse(state.updatedAt) || 0;
      return [{ id: basename(folder), sessionId, directory, name, cwd, worktree, updatedAt }];
    } catch {
      // Other files are kept there too.
      return [];
    }
  });
}
