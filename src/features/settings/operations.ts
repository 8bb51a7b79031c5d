import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { operation } from '../app.ts';
import { fields } from '../fields.ts';
import { resolveProject } from '../projects/project.ts';
import { prepareProject } from '../workspace/prepare.ts';

export const settingsOperations = {
  trust: operation({
    summary: "Let a repository's config run commands and loosen permissions",
    input: z.object({
      project: fields.project.optional(),
      yes: fields.flag('Trust it without being asked'),
      confirmed: fields.confirmed,
    }),
    positionals: ['project'],
    callers: 'person',
    async run(app, input, { caller }) {
      const project = await resolveProject(app, input.project, caller);
      const [problem] = app.settings.problems([project]);
      if (problem) throw new BoughError(`${problem}\nFix that first, so that you can see what you trust.`);
      const { sensitive, digest, isTrusted } = app.settings.project(project);
      // The answer is bound to what was shown, in case the file changes while the question is open.
      if (!isTrusted && !input.yes && input.confirmed !== digest) {
        const listing = sensitive.map((line) => `  ${line}`).join('\n');
        throw new BoughError(`The config of ${project.name} asks for:\n${listing}`, 'refused', {
          question: 'Trust it?',
          token: digest,
        });
      }
      app.projects.update(project, { trusted: digest });
      prepareProject(app, project, caller.env);
      return { project: project.name, trusted: sensitive };
    },
    text: ({ project, trusted }) =>
      trusted.length ? `Trusted ${project}, until its config changes.` : `Nothing in ${project}'s config needs trust.`,
  }),

  'trust pending': operation({
    summary: 'The projects whose configs await trust',
    input: z.object({}),
    callers: 'person',
    hidden: true,
    readOnly: true,
    run: (app) =>
      app.projects
        .all()
        .flatMap((project) => (project.archived || app.settings.project(project).isTrusted ? [] : project.name)),
  }),
};
