import { z } from 'zod';
import type { Caller } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import { type App, operation } from '../app.ts';
import { restoreAutomation } from '../automations/removal.ts';
import { fields } from '../fields.ts';
import { undoLanding } from '../landing/undo.ts';
import { findRepository, projectAt } from '../projects/project.ts';
import { undoInCheckout } from '../review/discard.ts';
import { findSnapshot, rewindTo } from '../snapshots/rewind.ts';
import { withTask } from '../tasks/lifecycle.ts';
import { restoreEntry } from '../trash/restore.ts';
import { type Action, actionsOf } from './actions.ts';

async function lastAction(app: App, reference: string | undefined, caller: Caller): Promise<Action> {
  // A view lists every project, and asks before it undoes.
  const path = caller.fromTmux && !reference ? null : await findRepository(app, reference, caller);
  const project = path ? projectAt(app, path) : undefined;
  const action = path && !project ? undefined : actionsOf(app, project?.id).at(-1);
  if (!action)
    throw new BoughError(`There is nothing to undo${project ? ` in ${project.name}` : ''}; see bough trash ls.`);
  return action;
}

/** What there is to add to "Undid …", or null if it can no longer be undone. */
async function reverse(app: App, action: Action, call: Call): Promise<string | null> {
  const { reversal, projectId } = action;
  switch (reversal.type) {
    case 'trash': {
      const entries = app.trash.all().filter((entry) => entry.action === reversal.key);
      for (const entry of entries) await restoreEntry(app, entry, call);
      const [only, other] = entries;
      return only ? (other ? '' : `Jump to it with bough open ${only.task.id}.`) : null;
    }
    case 'checkout files':
      return undoInCheckout(app, projectId, reversal, call);
    case 'automation':
      return restoreAutomation(app, reversal);
    case 'landing':
      return undoLanding(app, action, reversal.delivery, call);
    case 'files': {
      const task = app.tasks.get(reversal.task);
      if (!task) return null;
      const target = findSnapshot(app, task, reversal.snapshot);
      return (await withTask(app, task, () => rewindTo(app, task, target, { only: reversal.paths }, call))).message;
    }
  }
}

export const undoOperations = {
  undo: operation({
    summary: 'Take back your last destructive action in this project; again for the one before',
    input: z.object({
      project: fields.project.describe('A name or a path; the current repository if omitted').optional(),
      dryRun: fields.flag('Only say what would be undone').meta({ short: 'n' }),
      skip: fields.flag('Let it stand, so that the next undo reaches the action before it'),
      /** What a dry run named, so that a yes is never taken for a later action. */
      action: z.int().optional().meta({ hidden: true }),
    }),
    callers: 'person',
    run: (app, input, call) =>
      app.projectQueue.run('undo', async () => {
        const action = app.actions.get(input.action ?? 0) ?? (await lastAction(app, input.project, call.caller));
        if (input.action && action.id !== input.action) throw new BoughError('That has been undone already.');
        const { id, label } = action;
        if (input.dryRun) return { id, label, undone: false, skipped: false, note: '' };
        const note = input.skip ? '' : await reverse(app, action, call);
        app.actions.delete(action);
        if (note === null) throw new BoughError(`It is too late to undo ${label}: the trash has been emptied since.`);
        return { id, label, undone: !input.skip, skipped: input.skip, note };
      }),
    text: ({ label, undone, skipped, note }) =>
      `${undone ? 'Undid' : skipped ? 'Passed over' : 'Would undo'} ${label}. ${note}`.trim(),
  }),
};
