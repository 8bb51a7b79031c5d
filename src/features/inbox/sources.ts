import type { App } from '../app.ts';
import { landingRequests } from '../epics/wrap-up.ts';
import { heldMessages } from '../messages/held.ts';
import { otherDialogs } from './dialogs.ts';
import type { Pending, Source } from './entries.ts';
import { heldRequests } from './held.ts';

const SOURCES: Source[] = [landingRequests, heldRequests, otherDialogs, heldMessages];

/** Everything that waits for the person, oldest first. */
export function allPending(app: App): Pending[] {
  return SOURCES.flatMap((source) => source(app)).sort((a, b) => a.entry.since - b.entry.since);
}
