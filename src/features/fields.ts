import { z } from 'zod';

export const MAX_TEXT_BYTES = 1024 * 1024;

/** Input fields that many operations share. */
export const fields = {
  task: z
    .string()
    .min(1)
    .optional()
    .describe('An id, a branch or part of a title; the current task if omitted')
    .meta({ value: 'task' }),
  project: z.string().min(1).describe('A name or a path').meta({ value: 'project' }),
  flag: (description: string) => z.boolean().default(false).describe(description),
  name: (description: string, value: string) =>
    z
      .string()
      .min(1, 'must not be empty')
      .max(4096)
      .refine((text) => !text.includes('\0'), 'must not hold a NUL byte')
      .describe(description)
      .meta({ value }),
  /** On the command line, `-` reads it from stdin. */
  text: (description: string) =>
    z
      .string()
      .refine(
        (text) => Buffer.byteLength(text) <= MAX_TEXT_BYTES,
        'is over the limit of 1 MB; put it in a file and name that',
      )
      .describe(description)
      .meta({ value: 'text' }),
  lines: z.int().min(1).max(1_000_000).default(50).describe('How many lines').meta({ value: 'count', short: 'n' }),
  seconds: (description: string) => z.number().nonnegative().describe(description).meta({ value: 'seconds' }),
  /** The token of a `Confirmation` that the person said yes to. */
  confirmed: z.string().optional().meta({ hidden: true }),
  direction: z.enum(['up', 'down', 'top', 'bottom']).describe('Where to move it'),
};
