import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import type { ProjectConfig } from '../../core/config/schema.ts';
import { isLooserThan } from '../../core/model.ts';
import { isScriptFile } from '../../core/steps.ts';
import { KNOWN_AGENTS } from '../../drivers/agents/registry.ts';
import { readIfExists } from '../../drivers/files.ts';

/** Parts a repository's config into what is harmless, and a listing of what would run or loosen something. */
export function splitByTrust(
  config: ProjectConfig,
  checkout: string,
): { harmless: ProjectConfig; sensitive: string[] } {
  const { setup, teardown, verify, services, panes, ...rest } = config;
  const harmless = {
    ...rest,
    defaults: { ...config.defaults },
    worktrees: { ...config.worktrees },
    landing: { ...config.landing },
    prompts: { ...config.prompts },
  };
  const sensitive: string[] = [];
  const list = (name: string, value: unknown, note: string = ''): void =>
    void sensitive.push(`${name}: ${spelled(value)}${note}`);
  const withhold = <T>(section: T, sectionName: string, name: keyof T & string): void => {
    list(`${sectionName}.${name}`, section[name]);
    delete section[name];
  };

  const { defaults, worktrees } = harmless;
  if (defaults.agent && !KNOWN_AGENTS.includes(defaults.agent)) withhold(defaults, 'defaults', 'agent');
  if (defaults.permissionMode && isLooserThan(defaults.permissionMode, 'default')) {
    withhold(defaults, 'defaults', 'permissionMode');
  }
  if (harmless.landing.byAgents) withhold(harmless.landing, 'landing', 'byAgents');
  // An agent takes these for the person's own words.
  for (const name of Object.keys(harmless.prompts)) withhold(harmless.prompts, 'prompts', name);
  if (harmless.agentAccess) {
    list('agentAccess', true);
    delete harmless.agentAccess;
  }
  if (worktrees.directory) withhold(worktrees, 'worktrees', 'directory');
  for (const [name, steps = []] of Object.entries({ setup, teardown, verify })) {
    for (const step of steps)
      list(name, step, isScriptFile(step) ? ` (content ${digestOf(resolve(checkout, step))})` : '');
  }
  for (const [name, service] of Object.entries(services ?? {})) list(`services.${name}`, service);
  for (const pane of panes ?? []) list('panes', pane);
  return { harmless, sensitive };
}

/** Commands stay in quotes, so that no character of one is hidden. */
function spelled(value: unknown): string {
  if (typeof value !== 'object' || !value) return JSON.stringify(value);
  return Object.entries(value)
    .map(([name, part]) => `${name} ${JSON.stringify(part)}`)
    .join(', ');
}

function digestOf(file: string): string {
  const text = readIfExists(file);
  return text === null ? 'missing' : createHash('sha256').update(text).digest('hex').slice(0, 20);
}
