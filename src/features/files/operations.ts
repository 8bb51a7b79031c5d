import { z } from 'zod';
import { operation } from '../app.ts';
import { fields } from '../fields.ts';
import { checkoutAt } from './checkout.ts';
import { readContent } from './content.ts';
import { openEditor } from './editor.ts';
import { changedFiles, listTracked } from './listing.ts';
import { searchText } from './search.ts';

const FOR_VIEWS = { callers: 'person', hidden: true, readOnly: true } as const;
const place = z.object({ task: fields.task, project: fields.project.optional() });

const rawPath = z
  .string()
  .regex(/^[\x01-\xff]+$/, 'must have one character for each byte')
  .refine((path) => !/(^|\/)(\.{0,2}|\.git)(\/|$)/i.test(path), 'must be a file inside the checkout');

export const fileOperations = {
  'files list': operation({
    ...FOR_VIEWS,
    summary: "The tracked files of a task's worktree or a project's checkout",
    input: place.extend({ stamp: z.string().optional() }),
    async run(app, input, { caller }) {
      const { git, ...checkout } = await checkoutAt(app, input, caller);
      const listing = await listTracked(git, input.stamp);
      return { root: git.directory, title: checkout.title, place: checkout.place, ...listing };
    },
  }),

  'files changed': operation({
    ...FOR_VIEWS,
    summary: 'Its changed and untracked files',
    input: place,
    run: async (app, input, { caller }) => changedFiles(await checkoutAt(app, input, caller)),
  }),

  'files read': operation({
    ...FOR_VIEWS,
    summary: 'The start of one of its files',
    input: place.extend({ path: rawPath }),
    run: async (app, input, { caller }) =>
      readContent((await checkoutAt(app, input, caller)).git.directory, input.path),
  }),

  'files search': operation({
    ...FOR_VIEWS,
    summary: 'The lines of its files that hold some text',
    input: place.extend({ query: fields.name('The text', 'text').regex(/^[^\n]*$/, 'must be one line') }),
    run: async (app, input, { caller, signal }) =>
      searchText((await checkoutAt(app, input, caller)).git, input.query, signal),
  }),

  'editor open': operation({
    summary: "Open a file in the user's editor: at a line, or else until it is closed",
    input: z.object({ file: fields.name('The file', 'path').startsWith('/'), line: z.int().min(1).optional() }),
    callers: 'person',
    hidden: true,
    run: (app, { file, line }, { caller }) => openEditor(app, caller, file, line),
  }),
};
