import { join } from 'node:path';
import type { Command } from '../../../core/operation.ts';
import { shellWords } from '../../../core/shell.ts';

/** Claude Code's name for a tool of the plugin `bough`, from its server `bough`. */
export function claudeToolName(tool: string): string {
  return `mcp__plugin_bough_bough__${tool}`;
}

/** Rules that let an agent look things up, and keep its own records, without a prompt. */
export function allowRules(commands: Command[]): string[] {
  return commands.flatMap(({ name, tool, readOnly, isHarmless }) => {
    if (!tool) return [];
    if (readOnly) return [claudeToolName(tool), `Bash(bough ${name}:*)`];
    return isHarmless === true ? [claudeToolName(tool)] : [];
  });
}

/** PreToolUse hooks for the tools that are harmless only with a flag. */
export function allowHooks(commands: Command[], plugin: string): object[] {
  return commands.flatMap(({ tool, isHarmless }) => {
    if (!tool || typeof isHarmless !== 'object') return [];
    const command = shellWords(join(plugin, 'allow-if'), isHarmless.when);
    return [{ matcher: `^${claudeToolName(tool)}$`, hooks: [{ type: 'command', command }] }];
  });
}
