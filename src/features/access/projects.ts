import { type Caller, callingAgent, ORCHESTRATOR } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import { someOf } from '../../core/text.ts';
import type { App } from '../app.ts';
import type { Project } from '../projects/project.ts';

/** The project that an agent names, by name or path; undefined for a person. An agent never registers one. */
export function projectInScope(app: App, reference: string | undefined, caller: Caller): Project | undefined {
  const agent = callingAgent(caller);
  if (agent === null) return undefined;
  const isNamed = ({ name, path }: Project): boolean => reference === name || reference === path;
  if (agent !== ORCHESTRATOR) {
    const own = app.projects.get(app.tasks.get(agent)?.projectId ?? 0);
    if (own && (reference === undefined || reference === '.' || isNamed(own))) return own;
    throw new BoughError(`An agent works only in its own project, ${own?.name}; leave out --project.`);
  }
  const open = app.projects.all().filter(({ archived }) => !archived);
  const project = open.find((one) => (reference === undefined ? one.path === caller.cwd : isNamed(one)));
  if (project) return project;
  const names = open.map(({ name }) => name);
  const choice = names.length ? `Name one of these projects: ${someOf(names, 20)}` : 'bough has no projects yet';
  throw new BoughError(`${choice}; only the user can add one, with bough project add.`);
}
