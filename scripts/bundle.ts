import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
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
  const link = async (entry: string, commands?: unknown): Promise<string> => {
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
    return outputFiles[0]?.text ?? '';
  };
  const make = async (entry: string, name: string, commands?: unknown): Promise<void> =>
    write(name, await link(entry, commands));

  mkdirSync(directory, { recursive: true });
  await Promise.all([
    make('cli/client-commands.ts', 'client-commands.cjs'),
    make('daemon/commands.ts', 'daemon-commands.cjs'),
    make('cli/demo/agent.ts', 'demo-agent.cjs'),
    make('cli/run-steps.ts', 'run-steps.cjs'),
    make('features/history/indexer/main.ts', 'indexer.cjs'),
  ]);
  // The tables become plain data here, so that the CLI loads neither zod nor a handler.
  const load = createRequire(join(directory, 'bough.cjs'));
  const commands = ['daemon', 'client'].flatMap((side) => load(`./${side}-commands.cjs`).describeCommands());
  load('./client-commands.cjs').writeGrammar(directory, commands);
  const [cli] = await Promise.all([link('cli/main.ts', commands), make('daemon/main.ts', 'daemon.cjs', commands)]);
  write('bough.code', precompiled(cli));
  write('bough.cjs', LOADER);
  const demoAgent = shellWords(process.execPath, join(directory, 'demo-agent.cjs'));
  write('demo-agent', `#!/bin/sh\nexec ${demoAgent} "$@"\n`, 0o755);
}

/** A program's length, its text and V8's bytecode for it. In one file, since V8 takes the bytecode of any text as long. */
function precompiled(program: string): Buffer {
  const text = Buffer.from(`(function (require) {${program}\n})`);
  setFlagsFromString('--no-lazy');
  const script = new Script(text.toString(), { filename: 'bough.code' });
  setFlagsFromString('--lazy');
  const length = Buffer.alloc(4);
  length.writeUInt32LE(text.length);
  return Buffer.concat([length, text, script.createCachedData()]);
}

/** If Node has been upgraded since, V8 rejects the bytecode and compiles the text. */
const LOADER = `const code = require('node:fs').readFileSync(__dirname + '/bough.code');
const end = 4 + code.readUInt32LE();
const options = { filename: 'bough.code', cachedData: code.subarray(end) };
new (require('node:vm').Script)(code.toString('utf8', 4, end), options).runInThisContext()(require);
`;

type Patch = [pattern: RegExp, replacement: string];

const WIDGETS = ['Node', 'Screen', 'Element', 'Box'];

/** Each says what it mends. blessed is no longer maintained. */
const PATCHES: Record<string, Patch[]> = {
  'commander/lib/command.js': [
    // It serves only subcommands that are programs of their own, and is slow to load.
    [/require\('node:child_process'\)/, 'null'],
    // Requiring it sets up all three standard streams.
    [/require\('node:process'\)/, 'globalThis.process'],
  ],
  // Its widgets are loaded by computed names, which no bundler can follow.
  'blessed/lib/widget.js': [
    [
      /^[\s\S]*$/,
      WIDGETS.map(
        (name) => `exports.${name} = exports.${name.toLowerCase()} = require('./widgets/${name.toLowerCase()}');`,
      ).join(''),
    ],
  ],
  'blessed/lib/program.js': [
    // It runs `tmux -V` synchronously for each screen.
    [/this\.tmux = !!process\.env\.TMUX/, 'this.tmux = false'],
    // Compiling terminfo costs more than all the rest of a popup, and the system's entries mislead it.
    [
      /this\.tput = new Tput\(\{/,
      "this.tput = Program.tput = Program.tput || new Tput({ terminfoFile: __dirname + '/../usr/xterm-256color',",
    ],
  ],
  // It has no dim attribute, the one muted colour that suits every theme; the blink bit carries it instead.
  'blessed/lib/widgets/screen.js': [[/out \+= '5;'/g, "out += '2;'"]],
  // All of lodash, for one maximum.
  'blessed-contrib/lib/widget/charts/line.js': [[/require\('lodash'\)/, '{ max: (values) => Math.max(...values) }']],
  // Node would print a deprecation warning over the view.
  'drawille-blessed-contrib/index.js': [[/new Buffer\(/, 'Buffer.alloc(']],
};

function sourcePatches(): Plugin {
  const patch = (path: string, source: string): string => {
    const patches = PATCHES[path.split('/node_modules/').at(-1) ?? ''] ?? [];
    const patched = patches.reduce((text, [pattern, replacement]) => {
      if (!text.match(pattern)) throw new Error(`${path} no longer matches ${pattern}`);
      return text.replace(pattern, replacement);
    }, source);
    return patched.replaceAll('__dirname', () => JSON.stringify(dirname(path)));
  };
  return {
    name: 'source-patches',
    setup(bundler) {
      bundler.onLoad({ filter: /\/(blessed|commander|(drawille-)?blessed-contrib)\/.*\.js$/ }, ({ path }) => ({
        contents: patch(path, readFileSync(path, 'utf8')),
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
