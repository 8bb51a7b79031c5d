import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { withDescendants } from '../support/processes.ts';
import type { Area } from './harness/rig.ts';
import { HAS_PROC, pssMegabytes, sum } from './harness/usage.ts';

const AGENTS = 10;

const HELLO = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
const REQUESTS = [
  { method: 'initialize', params: HELLO },
  { method: 'tools/list' },
  { method: 'tools/call', params: { name: 'list_tasks' } },
];

export const mcp: Area = async (rig) => {
  if (!HAS_PROC) throw new Error("It needs Linux's /proc.");
  const puppets = await rig.finishedTasks(AGENTS);
  await rig.settle();
  const daemon = await rig.daemonPid();
  const before = pssMegabytes(daemon);
  const pipes = [];
  let [piped, grown] = [0, 0];
  try {
    for (const puppet of puppets) {
      const env = { ...rig.world.env, BOUGH_TASK: puppet.id, BOUGH_RUN: (await puppet.launch()).run };
      const pipe = execa('bough', ['mcp'], { env, extendEnv: false, cwd: puppet.worktree, reject: false });
      pipes.push(pipe);
      const replies = createInterface(pipe.stdout);
      for (const [id, request] of REQUESTS.entries()) {
        pipe.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`);
        const [reply] = await once(replies, 'line', { signal: AbortSignal.timeout(60_000) });
        const { result } = JSON.parse(reply);
        if (!result || result.isError) throw new Error(`${request.method} failed: ${reply}`);
      }
      // A collection can hide what the SDK took, so the most that the daemon has grown is what counts.
      grown = Math.max(grown, pssMegabytes(daemon) - before);
    }
    piped = sum((await Promise.all(pipes.map(({ pid = 0 }) => withDescendants(pid)))).flat().map(pssMegabytes));
  } finally {
    for (const pipe of pipes) pipe.stdin.end();
    await Promise.all(pipes);
  }
  return [
    { what: `MCP for ${AGENTS} agents: PSS added for each`, value: (piped + grown) / AGENTS, unit: 'MB', target: 12 },
    { what: "Each pipe's part of that", value: piped / AGENTS, unit: 'MB' },
    { what: "The daemon's growth, for all of them", value: grown, unit: 'MB' },
  ];
};
