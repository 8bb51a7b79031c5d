import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type Plugin } from 'esbuild';
import type { Build } from '../src/core/build.ts';
import { shellWords } from '../src/core/shell.ts';

/** Bundles the programs into `directory`. `tmux/install` calls this whenever the source has changed. */
export async function bundle(root: string, directory: string): Promise<void> {
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const facts: Build = { version, builtAt: Date.now(), root, directory };
  const write = (name: string, content: string | Uint8Array, mode?: number): void => {
    // A running bough may load any of these at any moment.
    writeFileSync(join(directory, `${name}.new`), content, { mode });
    renameSync(join(directory, `${name}.new`), join(directory, name));
  };
  const make = async (entry: string, name: string, commands?: unknown): Promise<void> => {
    const { outputFiles } = await build({
      entryPoints: [join(root, 'src', entry)],
      bundle: true,
      platform: 'node',
      target: 'node20',
      format: 'cjs',
      minifyWhitespace: true,
      minifySyntax: true,
      lineLimit: 200,
      legalComments: 'none',
      write: false,
      logLevel: 'error',
      define: { BOUGH_BUILD: JSON.stringify(facts), BOUGH_COMMANDS: JSON.stringify(JSON.stringify(commands ?? [])) },
      plugins: [sourcePatches()],
    });
    write(name, outputFiles[0]?.contents ?? '');
  };

  mkdirSync(directory, { recursive: true });
  await Promise.all([
    make('cli/client-commands.ts', 'client-commands.cjs'),
    make('daemon/commands.ts', 'daemon-commands.cjs'),
    make('cli/demo/agent.ts', 'demo-agent.cjs'),
    make('cli/run-steps.ts', 'run-steps.cjs'),
  ]);
  // The tables become plain data here, so that the CLI loads neither zod nor a handler.
  const load = createRequire(join(directory, 'bough.cjs'));
  const commands = ['daemon', 'client'].flatMap((side) => load(`./${side}-commands.cjs`).describeCommands());
  load('./client-commands.cjs').writeGrammar(directory, commands);
  await Promise.all([make('cli/main.ts', 'bough.cjs', commands), make('daemon/main.ts', 'daemon.cjs', commands)]);
  const demoAgent = shellWords(process.execPath, join(directory, 'demo-agent.cjs'));
  write('demo-agent', `#!/bin/sh\nexec ${demoAgent} "$@"\n`, 0o755);
}

type Patch = [pattern: RegExp, replacement: string];

const WIDGETS = ['Node', 'Screen', 'Element', 'Box'];

/** blessed is no longer maintained; each patch says what it mends. */
const BLESSED_PATCHES: Record<string, Patch[]> = {
  // Its widgets are loaded by computed names, which no bundler can follow.
  'widget.js': [
    [
      /^[\s\S]*$/,
      WIDGETS.map(
        (name) => `exports.${name} = exports.${name.toLowerCase()} = require('./widgets/${name.toLowerCase()}');`,
      ).join(''),
    ],
  ],
  'program.js': [
    // It runs `tmux -V` synchronously for each screen.
    [/this\.tmux = !!process\.env\.TMUX/, 'this.tmux = false'],
    // Compiling terminfo costs more than all the rest of a popup, and the system's entries mislead it.
    [
      /this\.tput = new Tput\(\{/,
      "this.tput = Program.tput = Program.tput || new Tput({ terminfoFile: __dirname + '/../usr/xterm-256color',",
    ],
  ],
  // It has no dim attribute, the one muted colour that suits every theme; the blink bit carries it instead.
  'widgets/screen.js': [[/out \+= '5;'/g, "out += '2;'"]],
};

function sourcePatches(): Plugin {
  const patchBlessed = (path: string, source: string): string => {
    const patches = BLESSED_PATCHES[path.split('/blessed/lib/')[1] ?? ''] ?? [];
    const patched = patches.reduce((text, [pattern, replacement]) => {
      if (!text.match(pattern)) throw new Error(`${path} no longer matches ${pattern}`);
      return text.replace(pattern, replacement);
    }, source);
    return patched.replaceAll('__dirname', () => JSON.stringify(dirname(path)));
  };
  return {
    name: 'source-patches',
    setup(bundler) {
      bundler.onLoad({ filter: /\/blessed\/lib\/.*\.js$/ }, ({ path }) => ({
        contents: patchBlessed(path, readFileSync(path, 'utf8')),
      }));
      // The bundle lives in a cache, far from the addons and scripts that the source finds beside itself.
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
        contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', () =>
          JSON.stringify(pathToFileURL(path).href),
        ),
        loader: 'ts',
      }));
    },
  };
}
