import type { App } from '../app.ts';
import { firstFree } from '../tasks/naming.ts';
import { recordAction } from '../undo/actions.ts';
import { type Automation, type AutomationRun, automationNamed, exclusively, nextAtOf, runsOf } from './automation.ts';
import { dropQueued } from './runs.ts';

export interface RemovedAutomation {
  automation: Automation;
  runs: AutomationRun[];
}

/** Its runs' tasks carry on as any others. */
export function removeAutomation(app: App, automation: Automation): Promise<void> {
  return exclusively(app, async () => {
    if (!app.automations.get(automation.id)) return;
    app.transaction(() => {
      dropQueued(app, automation, 'The automation was removed');
      const runs = runsOf(app, automation);
      const label = `the removal of the automation "${automation.name}"`;
      recordAction(app, automation.projectId, label, { type: 'automation', automation, runs });
      for (const run of runs) app.automationRuns.delete(run);
      app.automations.delete(automation);
    });
  });
}

/** Returns what there is to add to "Undid …". The times that passed meanwhile are not caught up. */
export function restoreAutomation(app: App, { automation, runs }: RemovedAutomation): string {
  if (app.automations.get(automation.id)) return '';
  const name = firstFree(automation.name, (candidate) => !!automationNamed(app, candidate));
  app.transaction(() => {
    app.automations.insert({ ...automation, name, nextAt: nextAtOf(automation, Date.now()) });
    for (const run of runs) app.automationRuns.insert(run);
  });
  return name === automation.name ? '' : `It is now called "${name}".`;
}
