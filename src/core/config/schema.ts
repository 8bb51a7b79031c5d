import { z } from 'zod';
import { PERMISSION_MODES, STRATEGIES } from '../model.ts';
import { SOUND_NAMES } from '../sounds.ts';
import { TEMPLATE_USES } from '../templates.ts';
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

const port = z.int().min(1).max(65_535);

const service = z.strictObject({
  run: word.optional().describe('Command that serves; without one, the port is only reserved and watched'),
  port: port.optional().describe('Its usual port; each task gets a free one above it'),
  env: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'expected the name of a variable')
    .optional()
    .describe('Variable that holds the port, besides `BOUGH_PORT_<NAME>`'),
  autostart: z.boolean().optional().describe('Start it with the task, once set-up is done'),
});

const pane = z.strictObject({
  run: word.optional().describe('Command to run; a shell if unset'),
  split: z.enum(['right', 'below']).default('right').describe("Where it goes, from the agent's pane"),
  size: z.int().min(10).max(90).default(35).describe('Percent of that pane'),
});

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** A duration that the schema has accepted, in milliseconds. */
export function durationMs(duration: string): number {
  return duration === 'never' ? Infinity : Number.parseFloat(duration) * (UNIT_MS[duration.slice(-1)] ?? 0);
}

const DURATION_ERROR = 'expected a time such as 30m, 2h or 7d, or never';
const duration = z.string(DURATION_ERROR).regex(/^(\d+(\.\d+)?[smhd]|never)$/, DURATION_ERROR);

/** What a repository's `.bough.yaml` may set. The user's config may set all of it too. */
export const projectSchema = z.strictObject({
  defaults: defaults.prefault({}),
  worktrees: z
    .strictObject({
      directory: word
        .optional()
        .describe("Where they go, from the repository; `{project}` is its name. Under bough's data directory if unset"),
      branch: word
        .optional()
        .describe('Pattern for new branches, of `{slug}` (the default), `{id}`, `{user}`, `{date}`'),
      spare: z.boolean().optional().describe('Keep a worktree checked out ahead of the next task; true if unset'),
      fetch: z.boolean().optional().describe('Fetch the base in the background; true if unset'),
      submodules: z
        .enum(['same', 'all', 'none'])
        .optional()
        .describe('Which to check out; `same` (the default) takes those of the main checkout, without the network'),
      lfs: z.boolean().optional().describe('Check out the content of Git LFS files; true if unset'),
    })
    .prefault({}),
  copy: listOf(word).optional().describe('Ignored files to copy in besides `.env*`, as gitignore patterns'),
  link: listOf(word).optional().describe("Ignored files or directories to link to the main checkout's, as patterns"),
  setup: listOf(word).optional().describe('Shell lines or zx `.mjs` files to run in each new worktree'),
  waitForSetup: z.boolean().optional().describe('Start the agent only when set-up is done; true if unset'),
  teardown: listOf(word).optional().describe('Shell lines or zx `.mjs` files to run before a worktree is removed'),
  verify: listOf(word).optional().describe('Shell lines or zx `.mjs` files that must pass before work lands'),
  landing: z
    .strictObject({
      strategy: z.enum(STRATEGIES).optional().describe('How work lands; `rebase` if unset'),
      fixes: z.int().min(1).max(10).optional().describe('How many failures `--fix` hands to the agent; 2 if unset'),
      byAgents: z.boolean().optional().describe('Land what an agent declares finished, without asking; false if unset'),
      timeout: duration.optional().describe('How long `verify`, or the set-up before it, may take; `1h` if unset'),
    })
    .prefault({}),
  services: z
    .record(word.pipe(z.string().regex(/^\w[\w-]*$/, 'expected a name of letters, digits and dashes')), service)
    .optional()
    .describe('Servers that each task runs on ports of its own, by name'),
  panes: listOf(pane).optional().describe("More panes for each task's window"),
  prompts: z.strictObject(mapValues(TEMPLATE_USES, (use) => z.string().optional().describe(use))).prefault({}),
  agentAccess: z.boolean().optional().describe("Let tasks' agents use bough's tools and commands; true if unset"),
  attribution: word.optional().describe("Credit in the agent's commits: `default`, `none`, or your own text"),
});

export const userSchema = projectSchema.extend({
  editor: word
    .optional()
    .describe('Command that opens files, such as `nvim` or `code`; `$VISUAL` or `$EDITOR` if unset'),
  maxWorking: z
    .int()
    .min(1)
    .optional()
    .describe('Queue new tasks while this many agents are in a turn; no cap if unset'),
  sleepAfter: duration.default('1h').describe('Stop an agent that has been idle this long; it resumes when opened'),
  keepTrash: duration.default('14d').describe('Empty what has been in the trash this long, unless it is an only copy'),
  keepSnapshots: duration.default('7d').describe('Thin out snapshots older than this, unless they are an only copy'),
  agents: z
    .strictObject({
      maxDepth: z.int().min(0).default(3).describe('How many levels of tasks agents may make under one of yours'),
      maxTasks: z
        .int()
        .min(0)
        .default(20)
        .describe('How many unarchived tasks agents may have made under one of yours'),
    })
    .prefault({}),
  history: z
    .strictObject({
      directories: listOf(word.pipe(z.string().regex(/^(~\/|\/)/, 'expected a path that starts with / or ~/')))
        .default([])
        .describe('More Claude config directories to read sessions and usage from'),
    })
    .prefault({}),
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
