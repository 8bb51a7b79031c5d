import { z } from 'zod';
import type { Caller } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { PERMISSION_MODES } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { excerpt } from '../../core/text.ts';
import { agentFor } from '../../drivers/agents/registry.ts';
import { Git } from '../../drivers/git/git.ts';
import { listBranches } from '../../drivers/git/repository.ts';
import { socketFor } from '../../drivers/mux/tmux/server.ts';
import type { App } from '../app.ts';
import { fields } from '../fields.ts';
import { type Project, resolveProject } from '../projects/project.ts';
import { searchPathFor } from '../tasks/environment.ts';
import { firstFree, slugOf, titleFromPrompt } from '../tasks/naming.ts';
import { chooseStart } from '../workspace/base.ts';
import { type Automation, automationNamed, nextAtOf, OVERLAPS } from './automation.ts';
import { checkCron } from './schedule.ts';
import { checkZone, ownZone } from './zone.ts';

const NAME_LENGTH = 40;

const setting = (description: string, value: string) =>
  z.string().max(4096).optional().describe(description).meta({ value });

/** An empty value, or the mode `unset`, stands for the default. */
export const definition = z.object({
  name: fields.name('What to call it; taken from the prompt if omitted', 'name').optional(),
  prompt: fields.text("The agent's first message in each run").meta({ short: 'p' }),
  project: fields.project.describe('A name or a path; the current repository if omitted').optional(),
  cron: setting('When to run, such as "0 9 * * 1-5" or @daily; with none, only on demand', 'expression'),
  timezone: setting("The schedule's time zone, such as Europe/Paris; yours by default", 'zone'),
  overlap: z
    .enum(OVERLAPS)
    .optional()
    .describe('What to do while the last run is still at work; skip by default')
    .meta({ value: 'policy' }),
  base: setting("What each run's branch starts from", 'branch'),
  agent: setting('`claude`, or any command line', 'agent'),
  model: setting("The agent's model", 'model'),
  permissionMode: z
    .enum([...PERMISSION_MODES, 'unset'])
    .optional()
    .describe("The agent's permission mode")
    .meta({ value: 'mode' }),
});

type Definition = Partial<z.output<typeof definition>>;

function checkName(app: App, text: string, own?: Automation): string {
  const name = excerpt(text, NAME_LENGTH + 1);
  if (!/\D/.test(name) || [...name].length > NAME_LENGTH)
    throw new BoughError(`A name needs a letter, and at most ${NAME_LENGTH} characters; choose another.`, 'usage');
  const holder = automationNamed(app, name);
  if (holder && holder !== own)
    throw new BoughError(`There is already an automation "${name}"; edit it, or choose another name.`);
  return name;
}

function nameFromPrompt(app: App, prompt: string): string {
  const words = slugOf(titleFromPrompt(prompt)).split('-').slice(0, 3);
  return firstFree([...words.join('-')].slice(0, NAME_LENGTH - 4).join(''), (name) => !!automationNamed(app, name));
}

/** Where the caller's runs would find their agent and open their windows. It throws if the agent cannot be found. */
export async function surroundingsOf(
  app: App,
  { agent, projectId, searchPath, tmux }: Pick<Automation, 'agent' | 'projectId'> & Partial<Automation>,
  caller: Caller,
): Promise<Pick<Automation, 'searchPath' | 'tmux'>> {
  const { defaults } = app.settings.project(app.projects.get(projectId) as Project).config;
  return {
    searchPath: await searchPathFor(app, agentFor(agent ?? defaults.agent ?? 'claude'), caller, searchPath),
    tmux: caller.env.TMUX || tmux || `${socketFor(caller.env)},0,0`,
  };
}

/** Adds an automation, or changes `old`. What would make every run fail is refused now, while someone is looking. */
export async function saveAutomation(
  app: App,
  input: Definition,
  { caller, notice }: Call,
  old?: Automation,
): Promise<Automation> {
  const chosen = (name: 'cron' | 'timezone' | 'base' | 'agent' | 'model'): string | null =>
    (input[name] ?? old?.[name])?.trim() || null;
  const prompt = input.prompt ?? old?.prompt ?? '';
  if (!prompt.trim()) throw new BoughError('The prompt is empty; say what each run should do.', 'usage');
  const [expression, base, agent] = [chosen('cron'), chosen('base'), chosen('agent')];
  const cron = expression && checkCron(expression);
  const timezone = checkZone(chosen('timezone') ?? ownZone(caller.env));
  const project =
    old && !input.project
      ? (app.projects.get(old.projectId) as Project)
      : await resolveProject(app, input.project, caller);
  if (base && (base !== old?.base || project.id !== old.projectId)) {
    const git = new Git(project.path, caller.env);
    await chooseStart(git, project, await listBranches(git), base);
  }
  const surroundings = await surroundingsOf(app, { ...old, agent, projectId: project.id }, caller);
  if (!app.settings.project(project).isTrusted)
    notice(`Part of ${project.name}'s config is ignored until you run bough trust.`);

  const record = {
    ...{
      name: checkName(app, input.name ?? old?.name ?? nameFromPrompt(app, prompt), old),
      projectId: project.id,
      prompt,
      cron,
      timezone,
    },
    ...{ overlap: input.overlap, base, agent, model: chosen('model'), ...surroundings },
    permissionMode: input.permissionMode === 'unset' ? null : input.permissionMode,
  };
  const isRescheduled = cron !== old?.cron || timezone !== old.timezone;
  const nextAt = isRescheduled ? nextAtOf({ cron, timezone, paused: old?.paused ?? false }, Date.now()) : undefined;
  if (!old) return app.automations.insert({ ...record, nextAt });
  app.automations.update(old, { ...record, nextAt });
  return old;
}
