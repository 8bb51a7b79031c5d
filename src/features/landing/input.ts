import { z } from 'zod';
import { STRATEGIES } from '../../core/model.ts';
import { fields } from '../fields.ts';

/** What `bough land` and the operations behind it share. */
export const landingFields = {
  message: fields
    .text("For the commit of what is pending, or the squashed one; the task's title if omitted")
    .refine((text) => !!text.trim() && !text.includes('\0'), 'must be some text')
    .meta({ value: 'text', short: 'm' })
    .optional(),
  keep: fields.flag('Leave the worktree and its agent, on the new base, to carry on'),
  fix: fields.flag("Hand a conflict or a failed verify to the task's agent, and try again when its turn ends"),
  onto: fields.name("Land on this branch in place of the task's base", 'branch').optional(),
  allow: z
    .array(z.string().min(1))
    .default([])
    .describe('Land this file or directory although it is huge or looks secret; repeat it for more')
    .meta({ value: 'path' }),
};

export const landingInput = z.object({ task: fields.task, strategy: z.enum(STRATEGIES).optional(), ...landingFields });
