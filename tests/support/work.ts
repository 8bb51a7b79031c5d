import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskSummary } from '../../src/core/model.ts';
import { until } from './until.ts';
import type { World } from './world.ts';

export type WorkingTask = Omit<TaskSummary, 'id' | 'worktree' | 'branch'> & {
  id: string;
  worktree: string;
  branch: string;
};

/** A task whose agent has come and gone, for stories that are about its worktree. */
export async function restingTask(world: World, title: string, ...args: string[]): Promise<WorkingTask> {
  const { id } = await world.json(['new', title, '--no-focus', '--agent', 'true', ...args]);
  const task = await world.json(['wait', String(id), '--until', 'stopped', '--timeout', '20']);
  // The agent's exit is the task's first snapshot.
  await until(async () => (await world.json(['rewind', String(id)])).length, 'the first snapshot');
  return { ...task, id: String(id) };
}

/** Runs lines of shell that must succeed, and returns what they print. */
export async function sh(world: World, cwd: string, script: string): Promise<string> {
  const { exitCode, stdout, stderr } = await world.run('sh', ['-ec', script], { cwd });
  if (exitCode) throw new Error(`${script}\nexited with ${exitCode}: ${stderr || stdout}`);
  return stdout;
}

/** Every file under a directory, byte for byte and with whether it is executable. Names are in latin1. */
export function filesIn(directory: string, prefix: string = ''): Record<string, string> {
  const at = (name: string): Buffer => Buffer.concat([Buffer.from(`${directory}/`), Buffer.from(name, 'latin1')]);
  const entries = readdirSync(at(prefix), 'latin1').flatMap((name): [string, string][] => {
    const path = prefix + name;
    const stat = lstatSync(at(path));
    if (name === '.git') return [];
    if (stat.isDirectory()) return Object.entries(filesIn(directory, `${path}/`));
    if (stat.isSymbolicLink()) return [[path, `-> ${readlinkSync(at(path))}`]];
    return [[path, (stat.mode & 0o100 ? 'executable: ' : '') + readFileSync(at(path), 'latin1')]];
  });
  return Object.fromEntries(entries);
}

/** All that a worktree is: its files, index, HEAD, history and reflog. */
export async function stateOf(world: World, worktree: string): Promise<{ files: object; git: string }> {
  const script = `git status --porcelain=v2 --branch --ignored; git ls-files -s; git diff --cached; git log --format=%H
    git reflog --format='%H %T'`;
  return { files: filesIn(worktree), git: await sh(world, worktree, script) };
}

/** Takes from the repository every object that no ref or listed worktree holds on to. */
export function collectGarbage(world: World, repo: string = world.repo): Promise<string> {
  return sh(world, repo, 'git worktree prune; git reflog expire --expire-unreachable=now --all; git gc -q --prune=now');
}

export function configure(world: World, yaml: string): Promise<string> {
  return world.write(join(world.env.BOUGH_HOME ?? '', 'config.yaml'), yaml);
}
