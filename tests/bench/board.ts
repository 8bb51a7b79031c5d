import { connect } from 'node:net';
import { pathsFor } from '../../src/core/paths.ts';
import { type Reply, type Request, readLines } from '../../src/core/protocol.ts';
import { beside, race } from './harness/measure.ts';
import type { Area, Rig } from './harness/rig.ts';

const TASKS = 1000;
const WITH_AGENTS = 20;
const PAINTED = /Backlog 600 +Running 0 +Review 20 +Done 200[\s\S]*Task number[\s\S]*q close/;

/** Straight to the socket: a thousand commands would take minutes. */
function call({ world }: Rig, operation: string, input: object): Promise<{ id: number }> {
  const request: Request = { operation, input, caller: { cwd: world.repo, env: world.env }, builtAt: 0 };
  return new Promise((resolve, reject) => {
    const socket = connect(pathsFor(world.env).socket).on('error', reject);
    socket.write(`${JSON.stringify(request)}\n`);
    readLines(socket, (line) => {
      const reply: Reply = JSON.parse(line);
      if (reply.type === 'result') resolve(reply.value as { id: number });
      if (reply.type === 'error') reject(new Error(reply.message));
    });
  });
}

/** 600 in the backlog, of which 20 are epics with 9 subtasks each, and 200 done. */
async function addCards(rig: Rig): Promise<void> {
  let parent: string | undefined;
  for (let index = 0; index < TASKS - WITH_AGENTS; index++) {
    const isSubtask = index < 200 && index % 10 > 0;
    const title = `Card ${index}, with a title that takes two lines`;
    const { id } = await call(rig, 'new', {
      title,
      prompt: 'Do it',
      backlog: true,
      parent: isSubtask ? parent : undefined,
    });
    if (!isSubtask) parent = String(id);
    if (index >= 780) await call(rig, 'edit', { task: String(id), stage: 'done' });
  }
}

export const board: Area = async (rig, { rounds = 30 }) => {
  const [first] = await rig.finishedTasks(WITH_AGENTS);
  await addCards(rig);
  const terminal = await rig.attach(first);
  const open = async (): Promise<number> => {
    const time = await terminal.timeUntil(PAINTED, () => terminal.type('\x02B'));
    terminal.type('\x03');
    await terminal.sees(/Backlog 600/, false);
    return time;
  };
  const times = await race({ open, node: () => rig.shell.nodeStart() }, rounds, () => rig.settle());
  return beside('N', times.node)('Key press to painted board, 1,000 tasks', times.open, 1.5);
};
