import { z } from 'zod';
import { Git } from '../../drivers/git/git.ts';
import { listRefs, newestCommits, type Ref } from '../../drivers/git/history.ts';
import { resolveCommit, USUAL_TRUNKS } from '../../drivers/git/repository.ts';
import { operation } from '../app.ts';
import { fields } from '../fields.ts';
import { placeInput, resolvePlace } from '../projects/place.ts';
import { checkoutOf, resolveProject, tasksOf } from '../projects/project.ts';
import { COMMIT_ID } from '../workspace/base.ts';

export interface GraphRefs {
  project: string;
  refs: Ref[];
  /** Where the graph starts. */
  tips: string[];
  /** The tip whose history takes the first lane. */
  trunk: string | null;
  /** The branch of the task that the caller is in. */
  currentBranch: string | null;
}

const FOR_THE_GRAPH = { callers: 'person', hidden: true, readOnly: true } as const;

export const graphOperations = {
  'graph refs': operation({
    ...FOR_THE_GRAPH,
    summary: "A project's branches and tags",
    input: placeInput,
    async run(app, place, { caller }): Promise<GraphRefs> {
      const { project, task } = await resolvePlace(app, place, caller);
      const git = new Git(checkoutOf(project), caller.env);
      const [refs, head] = await Promise.all([listRefs(git), resolveCommit(git, 'HEAD')]);
      const branches = refs.filter(({ kind }) => kind === 'branch');
      // Other people's remote branches would bury the tasks in lanes.
      const followed = new Set([
        ...branches.flatMap(({ name, upstream }) => [upstream, `origin/${name}`]),
        ...tasksOf(app, project).flatMap(({ base }) => [base, `origin/${base}`]),
      ]);
      const remotes = refs.filter(({ kind, name }) => kind === 'remote' && followed.has(name));
      const tips = [...new Set([...[...branches, ...remotes].map(({ commit }) => commit), ...(head ? [head] : [])])];
      const trunks = [app.settings.project(project).config.defaults.base, ...USUAL_TRUNKS];
      const trunk = trunks.map((wanted) => branches.find(({ name }) => name === wanted)).find(Boolean);
      return { project: project.name, refs, tips, trunk: trunk?.commit ?? head, currentBranch: task?.branch ?? null };
    },
  }),

  'graph commits': operation({
    ...FOR_THE_GRAPH,
    summary: 'The newest commits that some others reach',
    input: z.object({
      project: fields.project,
      from: z.array(z.string().regex(COMMIT_ID)).min(1),
      count: z.int().min(1).max(10_000),
    }),
    async run(app, { project, from, count }, { caller }) {
      return newestCommits(new Git((await resolveProject(app, project, caller)).path, caller.env), from, count);
    },
  }),
};
