import { existsSync, mkdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import type { Caller } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { isLive } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome, expandHome } from '../../core/paths.ts';
import { BOLD, DIM, span, table } from '../../core/styled.ts';
import { plural } from '../../core/text.ts';
import { Git, SLOW } from '../../drivers/git/git.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { movedPosition } from '../ordering.ts';
import { labelOf } from '../tasks/task.ts';
import { emptyEntry, removedEntries } from '../trash/expiry.ts';
import { actionsOf } from '../undo/actions.ts';
import { prepareProject } from '../workspace/prepare.ts';
import { discardSpares } from '../workspace/spares.ts';
import {
  findRepository,
  orderedProjects,
  type Project,
  projectAt,
  resolveProject,
  summariseProject,
  tasksOf,
} from './project.ts';

const CLONE_URL = /^([a-z][\w+.-]*:\/\/|[\w.@-]+:(?!\/\/))/i;

async function registeredProject(app: App, reference: string, caller: Caller): Promise<Project> {
  const project = projectAt(app, await findRepository(app, reference, caller));
  if (!project) throw new BoughError(`${reference} is not one of bough's projects; see bough project ls.`);
  return project;
}

async function clone(app: App, url: string, into: string | undefined, call: Call): Promise<string> {
  const name = basename(url.replace(/^.*:/, '').replace(/(\.git)?\/*$/, '')) || 'repository';
  const clones = join(app.paths.data, 'repos');
  const directory = into ? resolve(call.caller.cwd, expandHome(into)) : join(clones, name);
  mkdirSync(clones, { recursive: true });
  const git = new Git(call.caller.cwd, call.caller.env);
  const origin = existsSync(join(directory, '.git')) && (await git.at(directory).ask(['config', 'remote.origin.url']));
  if (origin === url) return directory;
  call.notice(`Cloning into ${abbreviateHome(directory)}…`);
  await git.run(['clone', '--quiet', '--', url, directory], { ...SLOW, signal: call.signal });
  return directory;
}

export const projectOperations = {
  'project add': operation({
    summary: 'Register a repository, cloning it first if given a URL',
    input: z.object({
      source: fields.name('A path or a clone URL; the current directory if omitted', 'path').optional(),
      into: fields.name("Where to clone it; under bough's data directory if omitted", 'path').optional(),
    }),
    positionals: ['source'],
    callers: 'person',
    async run(app, { source, into }, call) {
      const isUrl = source && CLONE_URL.test(source) && !existsSync(resolve(call.caller.cwd, source));
      const project = await resolveProject(app, isUrl ? await clone(app, source, into, call) : source, call.caller);
      app.projects.update(project, { archived: false, usedAt: Date.now() });
      prepareProject(app, project, call.caller.env);
      return summariseProject(app, project);
    },
    text: ({ name, path }) => `Added ${name} (${abbreviateHome(path)}).`,
  }),

  'project ls': operation({
    summary: 'List projects',
    input: z.object({ all: fields.flag('Include archived projects').meta({ short: 'a' }) }),
    callers: 'person',
    readOnly: true,
    run: (app, { all }) =>
      orderedProjects(app)
        .filter((project) => all || !project.archived)
        .map((project) => summariseProject(app, project)),
    text(projects, terminal) {
      const rows = projects.map(({ name, tasks, path, archived }) => [
        [span(name, BOLD)],
        [span(plural(tasks, 'task') + (archived ? ', archived' : ''))],
        [span(abbreviateHome(path), DIM)],
      ]);
      return table(rows, terminal) || 'No projects yet. Run bough new in a repository, or bough project add.';
    },
  }),

  'project move': operation({
    summary: 'Move a project in the sidebar and in lists',
    input: z.object({ project: fields.project, direction: fields.direction }),
    positionals: ['project', 'direction'],
    callers: 'person',
    async run(app, input, { caller }) {
      const project = await registeredProject(app, input.project, caller);
      const siblings = app.projects.all().filter((other) => other.archived === project.archived);
      app.projects.update(project, { position: movedPosition(siblings, project, input.direction) });
      return summariseProject(app, project);
    },
  }),

  'project fold': operation({
    summary: "Fold or unfold a project's tasks in the sidebar",
    input: z.object({ project: fields.project, folded: z.boolean() }),
    positionals: ['project'],
    callers: 'person',
    hidden: true,
    async run(app, input, { caller }) {
      app.projects.update(await registeredProject(app, input.project, caller), { folded: input.folded });
    },
  }),

  'project archive': operation({
    summary: 'Hide a project and its tasks, keeping everything; using it again brings it back',
    input: z.object({ project: fields.project }),
    positionals: ['project'],
    callers: 'person',
    async run(app, input, { caller }) {
      const project = await registeredProject(app, input.project, caller);
      const running = tasksOf(app, project).filter((task) => isLive(task.status.activity));
      if (running.length) {
        const agents = plural(running.length, 'running agent');
        throw new BoughError(`${project.name} has ${agents} that would be hidden; end them with bough stop first.`);
      }
      app.projects.update(project, { archived: true });
      await discardSpares(app, project);
      return summariseProject(app, project);
    },
    text: ({ name }) => `Archived ${name}. Bring it back with bough project add ${name}.`,
  }),

  'project rm': operation({
    summary: 'Forget a project that has no tasks; the repository stays',
    input: z.object({ project: fields.project }),
    positionals: ['project'],
    callers: 'person',
    async run(app, input, { caller }) {
      const project = await registeredProject(app, input.project, caller);
      const count = tasksOf(app, project).length;
      if (count) {
        throw new BoughError(
          `${project.name} still has ${plural(count, 'task')}; remove them, or archive the project.`,
        );
      }
      const automation = app.automations.all().find(({ projectId }) => projectId === project.id);
      if (automation)
        throw new BoughError(`${project.name} still has the automation "${automation.name}"; see bough auto rm.`);
      for (const entry of removedEntries(app, project.id)) {
        const [kept] = await emptyEntry(app, entry, false);
        if (kept)
          throw new BoughError(
            `In the trash, ${labelOf(entry.task)} holds ${kept}; restore it, or see bough trash empty --help.`,
          );
      }
      await discardSpares(app, project);
      const summary = summariseProject(app, project);
      for (const action of actionsOf(app, project.id)) app.actions.delete(action);
      app.projects.delete(project);
      return summary;
    },
    text: ({ name, path }) => `Forgot ${name}. ${abbreviateHome(path)} is untouched.`,
  }),
};
