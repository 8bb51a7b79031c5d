import { join } from 'node:path';
import { entryAt, readIfExists } from '../../drivers/files.ts';

/** The first lock file found says how to install, and how to run a package's scripts. */
const INSTALLERS: [file: string, install: string, run?: string][] = [
  ['pnpm-lock.yaml', 'pnpm install --frozen-lockfile', 'pnpm'],
  ['yarn.lock', 'yarn install --frozen-lockfile', 'yarn'],
  ['bun.lock', 'bun install --frozen-lockfile', 'bun run'],
  ['package-lock.json', 'npm ci'],
  ['package.json', 'npm install --no-package-lock'],
  ['uv.lock', 'uv sync'],
  ['poetry.lock', 'poetry install'],
  ['Gemfile.lock', 'bundle install'],
  ['composer.lock', 'composer install'],
  ['mix.lock', 'mix deps.get'],
];

const TEST_RUNNERS: [file: string, command: string][] = [
  ['Cargo.toml', 'cargo test'],
  ['go.mod', 'go test ./...'],
  ['uv.lock', 'uv run pytest'],
  ['poetry.lock', 'poetry run pytest'],
  ['mix.exs', 'mix test'],
];

const LOCAL_SETTINGS = /(^|\/)([^/]*\.local(\.\w+)?|docker-compose\.override\.ya?ml|\.npmrc|\.dev\.vars)$/;

function scriptsIn(checkout: string): Record<string, string | undefined> {
  try {
    return JSON.parse(readIfExists(join(checkout, 'package.json'))?.trim() ?? '{}').scripts ?? {};
  } catch {
    return {};
  }
}

/** A commented `.bough.yaml` for a checkout. What was found is set; the rest is there as examples. */
export function starterConfig(checkout: string, base: string | undefined, ignored: string[]): string {
  const has = ([file]: [string, ...unknown[]]): boolean => !!entryAt(join(checkout, file));
  const [, install, run = 'npm run'] = INSTALLERS.find(has) ?? [];
  const scripts = scriptsIn(checkout);
  const hasTests = scripts.test && !scripts.test.includes('no test specified');
  const makesTests = /^test:/m.test(readIfExists(join(checkout, 'Makefile')) ?? '');
  const verify = hasTests
    ? `${run} test`.replace('npm run', 'npm')
    : (TEST_RUNNERS.find(has)?.[1] ?? (makesTests ? 'make test' : undefined));
  const copies = ignored.filter((path) => LOCAL_SETTINGS.test(path) && !/(^|\/)\.(env|bough)/.test(path));
  // Vite takes its port only as an argument.
  const isVite = /^vite\b/.test(scripts.dev ?? '');
  const serve = `${run} dev${isVite ? `${run === 'npm run' ? ' --' : ''} --port $PORT` : ''}`;
  const setting = (comment: string, isFound: unknown, text: string): string =>
    `# ${comment}\n${isFound ? text : text.replace(/^/gm, '# ')}\n`;
  return [
    "# bough's settings for this repository. Put personal ones in .bough.local.yaml.\n" +
      '# Whatever runs a command takes effect after `bough trust`.\n',
    setting('What new tasks start from.', base, `defaults:\n  base: ${JSON.stringify(base ?? 'main')}`),
    setting(
      'Ignored files to copy into each worktree. .env* always is.',
      copies.length,
      `copy: ${JSON.stringify(copies.length ? copies : ['config/*.local.json'])}`,
    ),
    setting('Ignored directories to share with this checkout, as links.', false, 'link: [data]'),
    setting('Run in each new worktree, before its agent starts.', install, `setup: ${install ?? 'make deps'}`),
    setting('Run before a worktree is removed.', false, 'teardown: docker compose down'),
    setting('Must pass before work lands.', verify, `verify: ${verify ?? 'make test'}`),
    setting(
      'Each task gets its own port; see bough service --help.',
      scripts.dev,
      `services:\n  web: { run: ${serve}, port: ${isVite ? 5173 : 3000}, env: PORT }`,
    ),
  ].join('\n');
}
