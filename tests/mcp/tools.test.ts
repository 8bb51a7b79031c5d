import { expect, test } from 'vitest';
import { describeTable } from '../../src/core/gate.ts';
import { allowRules } from '../../src/drivers/agents/claude/permissions.ts';
import { hasBypassFlag, withoutPermissionArgs, withoutPermissionFlags } from '../../src/features/access/bypass.ts';
import { OPERATIONS } from '../../src/features/operations.ts';
import { resultOf } from '../../src/mcp/results.ts';
import { inputFor, type OperationTool, toolsOf } from '../../src/mcp/tools.ts';

const tools = toolsOf(OPERATIONS);
const input = (tool: string, given: Record<string, unknown>) => inputFor(tools.get(tool) as OperationTool, given);

test('no wait outlasts a client', () => {
  expect(input('wait_for_task', { task: 3, until: 'idle' })).toEqual({ task: '3', until: ['idle'], timeout: 50 });
  expect(input('wait_for_task', { timeout: 5 })).toEqual({ timeout: 5 });
  expect(input('send_message', { wait: 9000 })).toEqual({ wait: 50 });
  expect(input('send_message', { text: null })).toEqual({});
});

test('of the tools that change something, only these never ask', () => {
  const commands = describeTable(OPERATIONS, 'daemon').filter(({ readOnly }) => !readOnly);
  const allowed = allowRules(commands).map((rule) => rule.split('__').at(-1));
  expect(allowed.sort()).toEqual(['update_task', 'wrap_up']);
});

test('a result too long for a model says that it was cut', () => {
  const [json, note] = resultOf({ output: 'x'.repeat(90_000) }, []).content as { text: string }[];
  expect([json?.text.length, note?.text]).toEqual([50_000, expect.stringContaining('Cut short')]);
});

test.for([
  ['claude --dangerously-skip-permissions --verbose', 'claude --verbose'],
  ['A=1 claude "--allow-dangerously-skip-permissions"', 'A=1 claude'],
  ["claude --permission-mode 'bypassPermissions'", 'claude'],
  ['codex --yolo; read', 'codex; read'],
])('%s bypasses permissions', ([line = '', safe = '']) => {
  expect([hasBypassFlag(line), withoutPermissionFlags(line), hasBypassFlag(safe)]).toEqual([true, safe, false]);
});

test('a mode among the arguments goes with its value', () => {
  expect(withoutPermissionArgs(['-v', '--permission-mode', 'auto', '--permission-mode=plan', ''])).toEqual(['-v', '']);
});
