import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { describeKeys } from '../../core/keys.ts';
import { clientOperation } from '../client-operation.ts';

/** `bough` with no command. */
export const welcome = clientOperation({
  summary: 'Enter tmux with the sidebar',
  input: z.object({}),
  callers: 'person',
  hidden: true,
  async run({ client }, _input, call) {
    const { env, size } = call.caller;
    if (!size && !env.TMUX)
      throw new BoughError('Entering tmux needs a terminal; see bough --help for commands.', 'usage');
    return client('enter', {}, { onHandOver: call.handOver });
  },
  text: (keys) => (keys ? describeKeys(keys) : ''),
});
