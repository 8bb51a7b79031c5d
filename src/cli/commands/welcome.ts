import { z } from 'zod';
import type { Environment } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { describeKeys } from '../../core/keys.ts';
import { KNOWN_AGENTS } from '../../drivers/agents/registry.ts';
import { findProgram } from '../../drivers/process.ts';
import { clientOperation } from '../client-operation.ts';
import { confirm } from '../console.ts';
import { runDemo } from '../demo/command.ts';
import { readUserConfig } from '../user-config.ts';

function lacksAgent(env: Environment, configFile: string): boolean {
  if (KNOWN_AGENTS.some((name) => findProgram(name, env.PATH))) return false;
  try {
    return !readUserConfig(configFile).defaults.agent;
  } catch {
    // A broken config may well name one, and the sidebar will show the mistake.
    return false;
  }
}

/** `bough` with no command. */
export const welcome = clientOperation({
  summary: 'Enter tmux with the sidebar',
  input: z.object({}),
  callers: 'person',
  hidden: true,
  async run({ client, paths }, _input, call) {
    const { env, size } = call.caller;
    if (!size && !env.TMUX)
      throw new BoughError('Entering tmux needs a terminal; see bough --help for commands.', 'usage');
    if (size && lacksAgent(env, paths.configFile)) {
      call.notice('Claude Code is not on PATH, and your config names no other agent.');
      if (await confirm('Try the demo, with scripted agents and no account?', true)) {
        await runDemo(call);
        return null;
      }
    }
    return client('enter', {}, { onHandOver: call.handOver });
  },
  text: (keys) => (keys ? describeKeys(keys) : ''),
});
