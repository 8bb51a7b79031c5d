import { join } from 'node:path';
import { growRepo, sourceText } from './harness/large-repo.ts';
import { beside } from './harness/measure.ts';
import type { Area, Rig } from './harness/rig.ts';
import { raceStarts } from './harness/starters.ts';

const PACKAGES = 100;
const FILES_PER_PACKAGE = 50;

/** Dependencies from tarballs in the repository, so that no network is timed. */
async function addPackages({ world, shell }: Rig): Promise<void> {
  await world.write('package.json', '{ "name": "shop", "private": true }');
  await world.write('.npmrc', 'offline=true\naudit=false\nfund=false\nupdate-notifier=false\n');
  await world.write('.gitignore', 'node_modules/\n');
  for (let number = 0; number < PACKAGES; number++) {
    const name = `library-${number}`;
    const source = join(world.scratch, 'packages', name);
    await world.write(`${source}/package/package.json`, JSON.stringify({ name, version: '1.0.0' }));
    for (let file = 0; file < FILES_PER_PACKAGE; file++) {
      await world.write(`${source}/package/lib/${file}.js`, sourceText(`${name} ${file}`));
    }
    await shell.time(`mkdir -p vendor && tar -czf vendor/${name}.tgz -C ${source} package`);
  }
  await shell.time('npm install ./vendor/*.tgz');
}

export const setup: Area = async (rig, { rounds = 5, files }) => {
  await addPackages(rig);
  await rig.world.write('.bough.yaml', 'setup: npm ci\n');
  await growRepo(rig, files);
  const makes = `node_modules/library-${PACKAGES - 1}/lib/0.js`;
  const times = await raceStarts(rig, { tasks: 1, setup: { command: 'npm ci', makes } }, rounds);
  const row = beside('`git worktree add` + `new-window` + `npm ci`', times.git);
  return [
    ...row(`\`bough new\` to agent started, after \`npm ci\` of ${PACKAGES} packages`, times.bough),
    ...row('`wt run`, the same', times.wt),
  ];
};
