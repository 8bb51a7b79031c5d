import { join } from 'node:path';
import { z } from 'zod';
import { currentBuild } from '../../core/build.ts';
import { clientOperation } from '../client-operation.ts';

export const mcp = clientOperation({
  summary: "Serve bough's tools to an agent, over MCP on stdin and stdout",
  input: z.object({}),
  callers: 'anyone',
  // The launcher takes a bare `bough mcp` straight to the same script, without Node.
  run: ({ paths }, _input, call) => call.handOver(['/bin/sh', join(currentBuild().root, 'tmux', 'mcp'), paths.state]),
});
