import { z } from 'zod';
import { NOTIFICATION_KINDS } from '../../core/config/schema.ts';
import { BoughError } from '../../core/errors.ts';
import { operation } from '../app.ts';
import { deliver, describeAttempts } from './deliver.ts';

export const notificationOperations = {
  notify: operation({
    summary: 'Send a test notification, and say which routes it took',
    input: z.object({ kind: z.enum(NOTIFICATION_KINDS).default('waiting').describe('Which kind to imitate') }),
    positionals: ['kind'],
    callers: 'person',
    async run(app, { kind }) {
      const attempts = await deliver(app, {
        kind,
        title: 'bough',
        body: 'This is a test.',
        urgent: false,
        variables: {},
      });
      if (attempts.some(({ ok }) => ok)) return attempts;
      throw new BoughError(
        describeAttempts(attempts).join('\n') || 'Every channel is off; see notifications in your config.',
      );
    },
    text: (attempts) => describeAttempts(attempts).join('\n'),
  }),
};
