import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Caller, Environment } from '../../core/caller.ts';
import { pathsFor } from '../../core/paths.ts';
import { shellWords } from '../../core/shell.ts';
import { writeAtomically } from '../../drivers/files.ts';
import { Git } from '../../drivers/git/git.ts';
import { findTmux, literalPath, socketFor, TmuxServer } from '../../drivers/mux/tmux/server.ts';
import { request } from '../connection.ts';
import { type Prefix, tmuxConfig, welcomeText } from './guide.ts';
import { PROJECTS } from './projects.ts';
import type { Sandbox } from './sandbox.ts';
import { SCENES } from './scenes.ts';

export const SESSION = 'demo';

const PREFIXES = ['C-b', 'C-a', 'C-q'];

/** Fills the sandbox: repositories, a tmux session on its welcome page, and the running tasks. */
export async function setStage(sandbox: Sandbox, user: Caller & Required<Pick<Caller, 'size'>>): Promise<void> {
  const { home, env } = sandbox;
  const prefix = await choosePrefix(user.env);
  writeFiles(home, {
    '.gitconfig': '[user]\n\tname = bough demo\n\temail = demo@example.com\n',
    // The system's profile may reset PATH.
    '.profile': `PATH=${shellWords(env.PATH ?? '')}\nPS1=' $ '\n`,
    '.tmux.conf': tmuxConfig(prefix),
    'welcome.txt': welcomeText(prefix, !env.NO_COLOR),
  });
  writeAtomically(pathsFor(env).configFile, 'defaults: { agent: demo }\nnotifications: { desktop: false }\n');
  for (const [name, files] of Object.entries(PROJECTS)) await makeRepository(join(home, name), files, env);

  // Asked for from the welcome pane, every task opens in its session.
  const inside = { ...env, ...(await openWelcomePane(sandbox, user.size)) };
  const callerIn = (project: string): Caller => ({ cwd: join(home, project), env: inside });
  await request(callerIn('shop'), 'enter', {});
  for (const { project, title, prompt } of SCENES) await request(callerIn(project), 'new', { title, prompt });
}

/** Inside tmux, the outer server takes its own prefix first. */
async function choosePrefix(env: Environment): Promise<Prefix> {
  if (!env.TMUX) return { key: 'C-b', isNested: false };
  const outer = new TmuxServer(socketFor(env), findTmux(env));
  const taken = await outer.run(['display-message', '-p', '#{prefix} #{prefix2}']).catch(() => 'C-b');
  return { key: PREFIXES.find((key) => !taken.split(' ').includes(key)) as string, isNested: true };
}

function writeFiles(directory: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) writeAtomically(join(directory, name), text, 0o644);
}

async function makeRepository(directory: string, files: Record<string, string>, env: Environment): Promise<void> {
  writeFiles(directory, files);
  const git = new Git(directory, env);
  await git.run(['init', '-q', '-b', 'main']);
  await git.run(['add', '.']);
  await git.run(['commit', '-q', '-m', 'Start']);
}

/** Starts the server. Returns the variables that tmux gives a program in that pane. */
async function openWelcomePane({ home, env, tmux }: Sandbox, size: Required<Caller>['size']): Promise<Environment> {
  mkdirSync(dirname(tmux.socket), { mode: 0o700 });
  const created = await tmux.runWith({ env }, [
    ...['-f', join(home, '.tmux.conf'), 'new-session', '-d', '-s', SESSION, '-n', 'welcome'],
    ...['-x', String(size.width), '-y', String(Math.max(1, size.height - 1)), '-c', literalPath(join(home, 'shop'))],
    // Leaving this shell leaves the demo.
    ...['-P', '-F', '#{pid} #{pane_id}', '/bin/sh', '-c', 'cat ~/welcome.txt; /bin/sh -l; tmux detach-client'],
  ]);
  const [pid, pane] = created.split(' ');
  return { TMUX: `${tmux.socket},${pid},0`, TMUX_PANE: pane };
}
