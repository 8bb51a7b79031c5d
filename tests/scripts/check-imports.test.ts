import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld, ROOT } from '../support/index.ts';

async function check(files: Record<string, string>) {
  const world = await createWorld({ tmux: false });
  for (const [name, text] of Object.entries(files)) await world.write(join('src', name), text);
  const script = join(world.home, 'check.mjs');
  const source = join(ROOT, 'scripts/check-imports.ts');
  await world.run(join(ROOT, 'node_modules/.bin/esbuild'), [source, `--outfile=${script}`]);
  return world.run('node', [script]);
}

test('imports may run down or across, and the view host may load views', async () => {
  const result = await check({
    'cli/main.ts': "import { a } from '../ui/open.ts';\nimport { b } from '../core/text.ts';",
    'features/tasks/new.ts': "import { c } from '../projects/project.ts';\nimport { z } from 'zod';",
    'daemon/hosted-view.ts': "import { a } from '../ui/open.ts';",
  });
  expect(result).toEqual({ exitCode: 0, stdout: 'Imports run downward in all 3 files.', stderr: '' });
});

test('every kind of upward import fails, with its file and line', async () => {
  const { exitCode, stderr } = await check({
    'core/text.ts': "// Text\nimport type {\n  Git,\n} from '../drivers/git.ts';",
    'daemon/hosted-view.ts': "import '../cli/main.ts';",
    'daemon/main.ts': "export * from '../ui/open.ts';",
    'drivers/git/git.ts': "await import('../../features/app.ts');\nimport { x } from '../../../tests/x.ts';",
    'helpers/misc.ts': '',
  });
  expect(exitCode).toBe(1);
  expect(stderr.split('\n')).toEqual([
    'src/core/text.ts:4: ../drivers/git.ts is above core',
    'src/daemon/hosted-view.ts:1: ../cli/main.ts is above daemon',
    'src/daemon/main.ts:1: ../ui/open.ts is above daemon',
    'src/drivers/git/git.ts:1: ../../features/app.ts is above drivers',
    'src/drivers/git/git.ts:2: ../../../tests/x.ts is in no layer',
    expect.stringContaining('src/helpers/misc.ts: it is in no layer'),
  ]);
});
