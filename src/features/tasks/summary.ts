import type { TaskSummary } from '../../core/model.ts';
import { excerpt } from '../../core/text.ts';
import { describeStatus } from '../activity/describe.ts';
import type { App } from '../app.ts';
import { landingDetail, summariseLanding } from '../landing/landing.ts';
import { projectOf } from '../projects/project.ts';
import { summariseConflicts } from '../radar/radar.ts';
import { servicesOf } from '../services/state.ts';
import { logOf } from '../setup/steps.ts';
import { isLost, isMissing, type Task } from './task.ts';

/** What matters more than the agent's own last word. */
function workspaceDetail(task: Task, missing: boolean, lost: boolean): string | null {
  const { setup, status } = task;
  if (task.creating) return 'Checking out';
  if (missing) return 'Its worktree is gone';
  if (lost) return 'Stopped with tmux';
  if (status.isSettingUp && status.activity === 'starting') return `Set-up: ${excerpt(setup?.detail ?? '', 200)}`;
  const isResting = status.activity === 'stopped' || status.activity === 'idle';
  return setup?.state === 'failed' && isResting ? `Set-up failed: ${excerpt(setup.detail, 200)}` : null;
}

export function summarise(app: App, task: Task): TaskSummary {
  const { id, title, stage, branch, base, agent, model, permissionMode, parent, status } = task;
  const { archived, pinned, unseen, contextUsed, changes, createdAt } = task;
  const [described, missing, lost] = [describeStatus(status), isMissing(task), isLost(app, task)];
  const landing = app.landings.get(id);
  return {
    ...{ id, title, project: projectOf(app, task).name, stage },
    ...{ ...described, detail: landingDetail(app, task) ?? workspaceDetail(task, missing, lost) ?? described.detail },
    ...{ branch, base, worktree: archived ? null : task.worktree, pane: app.servers.agentPane(task)?.pane.id ?? null },
    ...{ agent, model, permissionMode, parent, host: null, archived, pinned, unseen },
    subagents: status.subagents.length,
    backgroundShells: status.backgroundShells,
    ...{ contextUsed, changes, exitCode: status.exitCode, createdAt, missing, lost },
    setup: task.setup && { ...task.setup, log: logOf(app, task, 'setup') },
    landing: landing ? summariseLanding(app, landing) : null,
    services: servicesOf(app, task),
    conflicts: summariseConflicts(app, task),
  };
}
