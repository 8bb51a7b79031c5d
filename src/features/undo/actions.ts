import type { RawPath } from '../../drivers/git/git.ts';
import type { Captured } from '../../drivers/git/snapshot-store.ts';
import type { App } from '../app.ts';
import type { RemovedAutomation } from '../automations/removal.ts';
import type { Delivery } from '../landing/landing.ts';

/** How to take an action back. */
export type Reversal =
  /** Restore the trash entries that carry this key. */
  | { type: 'trash'; key: string }
  /** The same as `files`, in a checkout that belongs to no task. */
  | { type: 'checkout files'; checkout: string; before: Captured; paths: RawPath[] }
  /** Put these files back as a snapshot has them. */
  | { type: 'files'; task: number; snapshot: number; paths: RawPath[] }
  | ({ type: 'automation' } & RemovedAutomation)
  /** Put the base and the task back. `isUnderWay` is an intent, which the next start sees through. */
  | { type: 'landing'; delivery: Delivery; isUnderWay?: boolean };

export interface Action {
  id: number;
  projectId: number;
  at: number;
  /** Completes "Undid …". */
  label: string;
  reversal: Reversal;
}

const KEPT_PER_PROJECT = 50;

export function actionsOf(app: App, projectId?: number): Action[] {
  return app.actions.all().filter((action) => projectId === undefined || action.projectId === projectId);
}

export function recordAction(app: App, projectId: number, label: string, reversal: Reversal): void {
  app.transaction(() => {
    app.actions.insert({ projectId, at: Date.now(), label, reversal });
    for (const old of actionsOf(app, projectId).slice(0, -KEPT_PER_PROJECT)) app.actions.delete(old);
  });
}

export function trashAction(app: App, key: string | null): Action | undefined {
  return app.actions.all().find(({ reversal }) => reversal.type === 'trash' && reversal.key === key);
}
