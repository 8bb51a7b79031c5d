import type { ProjectConfig } from '../../core/config/schema.ts';
import { isLooserThan } from '../../core/model.ts';
import { KNOWN_AGENTS } from '../../drivers/agents/registry.ts';

/** Parts a repository's config into what is harmless, and a listing of what would run or loosen something. */
export function splitByTrust(config: ProjectConfig): { harmless: ProjectConfig; sensitive: string[] } {
  const defaults = { ...config.defaults };
  const sensitive: string[] = [];
  if (defaults.agent && !KNOWN_AGENTS.includes(defaults.agent)) {
    sensitive.push(`defaults.agent: ${JSON.stringify(defaults.agent)}`);
    delete defaults.agent;
  }
  if (defaults.permissionMode && isLooserThan(defaults.permissionMode, 'default')) {
    sensitive.push(`defaults.permissionMode: ${defaults.permissionMode}`);
    delete defaults.permissionMode;
  }
  return { harmless: { defaults }, sensitive };
}
