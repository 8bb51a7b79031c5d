import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { claudeToolName } from '../../src/drivers/agents/claude/permissions.ts';
import type { Env } from './processes.ts';
import type { Puppet } from './puppet.ts';
import type { World } from './world.ts';

/**
 * Directives that make the mock model load bough's tools and call them in order. An input may hold directives of its
 * own, for the agent of a new task: `callsTools(['create_task', { prompt: '[[bash ls]]' }], ['list_tasks'])`.
 */
export function callsTools(...calls: [tool: string, input?: object][]): string {
  const names = [...new Set(calls.map(([tool]) => claudeToolName(tool)))];
  const directive = (tool: string, input: object = {}): string => {
    const json = JSON.stringify(input).replace(/"(?:[^"\\]|\\.)*"/g, (text) =>
      text.replaceAll('[', '\\u005b').replaceAll(']', '\\u005d'),
    );
    return `[[tool ${tool} ${json}]]`;
  };
  const search = directive('ToolSearch', { query: `select:${names}` });
  return [search, ...calls.map(([tool, input]) => directive(claudeToolName(tool), input))].join(' ');
}

/** The text of each tool result that has reached the model, once. */
export function toolResults(world: World): string[] {
  type Block = { type: string; tool_use_id?: string; content?: string | { text?: string }[] };
  const blocks = world.api.requests().flatMap(({ messages }) => messages.flatMap(({ content }) => content as Block[]));
  const texts = blocks
    .filter(({ type }) => type === 'tool_result')
    .map(({ tool_use_id, content = '' }): [unknown, string] => [
      tool_use_id,
      typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join('\n'),
    ]);
  return [...new Map(texts).values()];
}

/** The variables by which bough knows a task's agent. */
export async function agentEnv(puppet: Puppet): Promise<Env> {
  return { BOUGH_TASK: puppet.id, BOUGH_RUN: (await puppet.launch()).run };
}

/** The official client, on `bough mcp`. */
export class McpClient {
  readonly sdk = new Client({ name: 'test', version: '1' });

  /** Without an agent's variables it is an outside orchestrator. It is closed when the running test ends. */
  static async connect(world: World, env: Env = {}): Promise<McpClient> {
    const client = new McpClient();
    onTestFinished(() => client.sdk.close());
    const options = { cwd: world.repo, env: { ...world.env, ...env } as Record<string, string> };
    await client.sdk.connect(new StdioClientTransport({ command: 'bough', args: ['mcp'], ...options }));
    return client;
  }

  /** A tool's result as data. Rejects with its text if it was refused. */
  // biome-ignore lint/suspicious/noExplicitAny: a test's assertions are what checks the shape
  async call(name: string, input: object = {}, signal?: AbortSignal): Promise<any> {
    const { content, isError } = await this.sdk.callTool({ name, arguments: { ...input } }, undefined, { signal });
    const [{ text }] = content as [{ text: string }];
    if (isError) throw new Error(text);
    return JSON.parse(text);
  }
}
