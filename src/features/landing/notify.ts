import { excerpt } from '../../core/text.ts';
import type { App } from '../app.ts';
import { notifyOfTask } from '../notifications/follow.ts';
import { landingEnded } from './landing.ts';

/** The tasks of each `bough land` that is still waiting. */
export const awaited = new Set<number[]>();

/** Tells of a failure that no command is there to print. */
export function followLandingFailures(app: App): void {
  landingEnded.on(({ task, landing }) => {
    if (landing.state !== 'failed' || [...awaited].some((ids) => ids.includes(task.id))) return;
    app.tasks.update(task, { unseen: true });
    app.background('Notifying', notifyOfTask(app, task, 'error', `Not landed: ${excerpt(landing.detail, 200)}`));
  });
}
