import { poll } from '../../core/async.ts';
import { Git } from '../../drivers/git/git.ts';
import { isSameProcess, processTable, signalProcess } from '../../drivers/process-table.ts';

const MARK = 'BOUGH_MAKING';
const EXIT_GRACE_MS = 3000;

/** git in `directory`, whose processes can be found again should the daemon die while they make `path`. */
export function making(path: string, git: Git, directory: string = path): Git {
  return new Git(directory, { ...git.env, [MARK]: path });
}

export async function workersOn(paths: string[]): Promise<number[]> {
  const workers: number[] = [];
  for (const { pid } of paths.length ? await processTable.list() : []) {
    const env = await processTable.environmentOf(pid).catch(() => null);
    if (pid !== process.pid && paths.includes(env?.[MARK] ?? '')) workers.push(pid);
  }
  return workers;
}

/** Ends whatever a dead daemon left at work on these paths, so that nothing writes behind the clean-up. */
export async function endWorkersOn(paths: string[]): Promise<void> {
  // git removes its lock files on the first.
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    // Listed afresh, for any that was started as its parent was being ended.
    const workers = await workersOn(paths);
    if (!workers.length) return;
    for (const pid of workers) if (isSameProcess(pid)) signalProcess(pid, signal);
    await poll(() => !workers.some((pid) => isSameProcess(pid)), EXIT_GRACE_MS);
  }
}
