import { readFileSync, statSync } from 'node:fs';
import { BoughError } from '../../core/errors.ts';
import type { PermissionMode } from '../../core/model.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { TEMPLATES, type TemplateName } from '../../core/templates.ts';
import type { App } from '../app.ts';
import { configOf } from '../projects/project.ts';
import type { Task } from '../tasks/task.ts';
import { familyOf, isUnattended } from './family.ts';

const MAX_PLAN_BYTES = 256 * 1024;

export function readPlan(file: string): string {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile())
    throw new BoughError(`There is no plan at ${abbreviateHome(file)}; give --plan a file, or none.`);
  if (stat.size > MAX_PLAN_BYTES)
    throw new BoughError(`${abbreviateHome(file)} is over the limit of 256 KB for a plan.`);
  return new TextDecoder().decode(readFileSync(file));
}

/** In one pass, so that nothing in a title or plan is taken for a placeholder. */
export function fillTemplate(app: App, task: Task, name: TemplateName, more: Record<string, string> = {}): string {
  const values: Record<string, string> = { id: String(task.id), title: task.title, base: task.base ?? '', ...more };
  const template = configOf(app, task).prompts[name] ?? TEMPLATES[name];
  return template.replace(/\{(\w+)\}/g, (whole, key) => (Object.hasOwn(values, key) ? (values[key] ?? '') : whole));
}

function approachOf(app: App, task: Task, hasPlan: boolean): 'implement' | 'plan' | 'brainstorm' | 'split' {
  // With nobody there to approve it, a proposal would wait for ever.
  const isSettled = hasPlan || isUnattended(app, task);
  if (task.tag === 'epic') return task.plan || isUnattended(app, task) ? 'split' : 'brainstorm';
  return task.tag === 'feature' && !isSettled ? 'plan' : 'implement';
}

/** What the agent is told first. A task with no tag, plan or epic gets its prompt unchanged. */
export function firstPrompt(app: App, task: Task): { text: string; permissionMode: PermissionMode | null } {
  const written = app.prompts.get(task.id) ?? '';
  const [, ...epics] = familyOf(app).lineOf(task);
  const isPlain = !task.tag && !task.plan && !epics.length;
  if (task.wasPrompted || (isPlain && !written.trim())) return { text: written, permissionMode: task.permissionMode };

  // An epic's plan goes with its worktree, so a subtask that starts after that does without.
  const plan = task.plan ?? epics.find((epic) => epic.plan && !epic.archived)?.plan;
  const approach = approachOf(app, task, !!plan);
  const values = {
    prompt: written.trim() ? written : task.title,
    epic: epics[0]?.title ?? '',
    plan: plan ? readPlan(plan) : '',
  };
  const names: (TemplateName | false)[] = [
    approach,
    approach === 'brainstorm' || approach === 'split' ? 'subtasks' : false,
    epics.length > 0 && 'epic',
    epics.length > 0 && task.tag !== 'epic' && isUnattended(app, task) && 'unattended',
    !!plan && 'withPlan',
  ];
  const parts = names.flatMap((name) => (name ? fillTemplate(app, task, name, values) : []));
  // Plan mode is what keeps it from editing code.
  const isReadOnly = approach === 'plan' || approach === 'brainstorm';
  return { text: parts.filter(Boolean).join('\n\n'), permissionMode: isReadOnly ? 'plan' : task.permissionMode };
}
