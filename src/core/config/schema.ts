import { z } from 'zod';
import { PERMISSION_MODES } from '../model.ts';
import { SOUND_NAMES } from '../sounds.ts';
import { KEY_NAME, VIEW_KEYS, type ViewAction } from '../view-keys.ts';

/** YAML reads `base: 1.0` as a number, and people write one item where a list is expected. */
const word = z.union([z.string().min(1), z.number().transform(String)], { error: 'expected text' });
const listOf = <T extends z.ZodType>(item: T) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));

const defaults = z.strictObject({
  base: word.optional().describe("Branch that new tasks start from; the repository's default branch if unset"),
  agent: word.optional().describe('`claude` (the default), or any command line'),
  model: word.optional().describe("Model for new tasks; the agent's own default if unset"),
  permissionMode: z
    .enum(PERMISSION_MODES)
    .optional()
    .describe("Permission mode for new tasks; the agent's own default if unset"),
});

export const NOTIFICATION_KINDS = ['waiting', 'finished', 'error'] as const;
export type NotificationKind = (typeof NOTIFICATION_KINDS)[number];

const sound = z.enum(SOUND_NAMES).optional();

function mapValues<T, U>(record: Record<string, T>, map: (value: T) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
}

const key = word.pipe(z.string().regex(KEY_NAME, 'expected a key such as x, X, ctrl-x, alt-enter, tab or f2'));
const viewKeys = (actions: Record<string, ViewAction>) =>
  z.strictObject(mapValues(actions, () => listOf(key).optional())).optional();

/** What a repository's `.bough.yaml` may set. The user's config may set all of it too. */
export const projectSchema = z.strictObject({
  defaults: defaults.prefault({}),
});

export const userSchema = projectSchema.extend({
  sidebar: z
    .strictObject({
      width: z.int().min(20).max(80).default(32).describe('Columns'),
      everywhere: z.boolean().default(false).describe('Show it in every window, not only in those of tasks'),
    })
    .prefault({}),
  notifications: z
    .strictObject({
      when: listOf(z.enum(NOTIFICATION_KINDS))
        .default([...NOTIFICATION_KINDS])
        .describe('Transitions that notify'),
      desktop: z.boolean().default(true).describe('Notify on the desktop, or through the terminal over SSH'),
      sounds: z
        .strictObject({
          waiting: sound.describe('Sound when an agent waits for you'),
          finished: sound.describe('Sound when a turn ends'),
          error: sound.describe('Sound when an agent fails'),
        })
        .prefault({}),
      command: word.optional().describe('Shell command to run for each notification'),
    })
    .prefault({}),
  keys: z.strictObject(mapValues(VIEW_KEYS, viewKeys)).default({}),
});

export type ProjectConfig = z.output<typeof projectSchema>;
export type UserConfig = z.output<typeof userSchema>;
