import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { abbreviateHome, expandHome } from '../../core/paths.ts';
import { BOLD, DIM, span, table } from '../../core/styled.ts';
import { excerpt } from '../../core/text.ts';
import { entryAt, resolvedPath } from '../../drivers/files.ts';
import { killPane, openPane, tagPane } from '../../drivers/mux/tmux/panes.ts';
import { isChildless } from '../../drivers/process-table.ts';
import { type App, operation } from '../app.ts';
import { fields } from '../fields.ts';
import { firstFree } from '../tasks/naming.ts';
import { jumpTo } from '../windows/navigate.ts';
import { newSession, windowName } from '../windows/placement.ts';
import type { Located } from '../windows/servers.ts';
import { summariseTerminal, terminalPanes } from './terminals.ts';

const name = fields.name("The terminal's name", 'name');

function named(app: App, wanted: string): Located | undefined {
  return terminalPanes(app).find(({ pane }) => pane.label === excerpt(wanted, 60));
}

async function findTerminal(app: App, wanted: string): Promise<Located> {
  await app.servers.refresh();
  const located = named(app, wanted);
  if (!located) throw new BoughError(`There is no terminal "${excerpt(wanted, 60)}"; see bough terminal ls.`);
  return located;
}

export const terminalOperations = {
  'terminal new': operation({
    summary: 'Open a named shell in a window of its own, listed beside the tasks',
    input: z.object({
      name: name.describe("The terminal's name; its directory's if omitted").optional(),
      cwd: fields.name('Where it starts; the current directory if omitted', 'path').optional(),
      focus: z.boolean().default(true).describe('Stay where you are'),
    }),
    positionals: ['name'],
    callers: 'person',
    async run(app, input, call) {
      const { caller } = call;
      const cwd = resolvedPath(resolve(caller.cwd, expandHome(input.cwd ?? '.', caller.env.HOME)));
      if (!entryAt(cwd)?.isDirectory()) throw new BoughError(`${cwd} is not a directory.`);
      const server = app.servers.of(caller);
      const label = await server.exclusively(async ({ sessions }) => {
        const wanted = excerpt(input.name ?? '', 60);
        if (wanted && named(app, wanted))
          throw new BoughError(`There is a terminal "${wanted}" already; open it with bough terminal open.`);
        const label =
          wanted || firstFree(excerpt(basename(cwd), 50) || 'shell', (candidate) => !!named(app, candidate));
        const session =
          app.servers.callerPane(caller)?.window.sessions[0] ?? sessions.find((one) => !one.isParking)?.id;
        const place = session
          ? ({ kind: 'window', session, name: windowName(label) } as const)
          : newSession(server, null, windowName(label), caller);
        const { pane } = await openPane(server.tmux, place, {
          argv: ['/bin/sh', join(app.paths.stubs, 'shell')],
          cwd,
          env: caller.env,
        });
        await server.tmux.run(...tagPane(pane, 'terminal', '', label));
        return label;
      });
      const located = await findTerminal(app, label);
      if (input.focus) await jumpTo(app, located, call);
      return { ...summariseTerminal(located), cwd };
    },
  }),

  'terminal ls': operation({
    summary: 'List named shells',
    input: z.object({}),
    callers: 'person',
    readOnly: true,
    run: (app) => app.servers.refresh().then(() => terminalPanes(app).map(summariseTerminal)),
    text: (terminals, terminal) =>
      table(
        terminals.map(({ name, cwd }) => [[span(name, BOLD)], [span(abbreviateHome(cwd), DIM)]]),
        terminal,
      ) || 'No terminals. Open one with bough terminal new.',
  }),

  'terminal open': operation({
    summary: 'Jump to a named shell',
    input: z.object({ name }),
    positionals: ['name'],
    callers: 'person',
    run: async (app, input, call) => jumpTo(app, await findTerminal(app, input.name), call),
  }),

  'terminal rm': operation({
    summary: 'Close a named shell',
    input: z.object({ name, force: fields.flag('Even if something is running in it').meta({ short: 'f' }) }),
    positionals: ['name'],
    callers: 'person',
    async run(app, input) {
      const { server, pane } = await findTerminal(app, input.name);
      if (!input.force && !(await isChildless(pane.pid))) {
        throw new BoughError(`Something is running in "${pane.label}"; end it, or pass --force.`);
      }
      await server.tmux.run(killPane(pane.id));
      await server.refresh();
    },
  }),
};
