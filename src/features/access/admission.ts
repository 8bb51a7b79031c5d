import { callingAgent, ORCHESTRATOR } from '../../core/caller.ts';
import { BoughError } from '../../core/errors.ts';
import type { Call } from '../../core/operation.ts';
import type { App } from '../app.ts';
import { configOf, projectOf } from '../projects/project.ts';

export function isOrchestratorOn(app: App): boolean {
  return !!app.grants.get('orchestrator');
}

/** Why this agent may call nothing, or null if it may. */
function refusalOf(app: App, agent: number): string | null {
  if (agent === ORCHESTRATOR) {
    return isOrchestratorOn(app)
      ? null
      : 'Access from outside a task is off; ask the user to run bough orchestrator on.';
  }
  const task = app.tasks.get(agent);
  if (!task || task.archived) return 'Your task has been removed or archived, so you have no access to bough.';
  if (!task.access) return `Access to bough is off for this task; ask the user to run bough edit ${task.id} --access.`;
  if (configOf(app, task).agentAccess !== false) return null;
  return `Access to bough is off for the agents of ${projectOf(app, task).name}; ask the user to set agentAccess.`;
}

/** Runs a request if its caller has access, and cuts it short the moment that they have none. */
export async function whileAdmitted<T>(app: App, call: Call, work: (call: Call) => Promise<T>): Promise<T> {
  const agent = callingAgent(call.caller);
  if (agent === null) return work(call);
  const cutOff = new AbortController();
  const check = (): void => {
    const refusal = refusalOf(app, agent);
    if (refusal) cutOff.abort(new BoughError(refusal));
  };
  check();
  cutOff.signal.throwIfAborted();
  const stopChecking = app.changed.on(check);
  try {
    return await work({ ...call, signal: AbortSignal.any([call.signal, cutOff.signal]) });
  } catch (error) {
    throw cutOff.signal.reason ?? error;
  } finally {
    stopChecking();
  }
}
