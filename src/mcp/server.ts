import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { currentBuild } from '../core/build.ts';
import type { Caller } from '../core/caller.ts';
import { messageOf } from '../core/errors.ts';
import type { Call, OperationTable } from '../core/operation.ts';
import { PipeTransport } from './pipe-transport.ts';
import { resultOf } from './results.ts';
import { inputFor, type OperationTool, toolsOf } from './tools.ts';

const INSTRUCTIONS =
  'bough runs coding agents as tasks, each in its own git worktree. These tools make, start, follow and message ' +
  "tasks. A task's agent reaches itself and the tasks that it made. A task is named by its id.";

const MAX_NOTICES = 5;

export type Dispatch = (operation: string, input: unknown, call: Call) => Promise<unknown>;

/** The MCP server of every pipe. It keeps nothing about a client, so a new daemon carries on where the last one ended. */
export class McpService {
  private readonly tools: Map<string, OperationTool>;
  private readonly validator = new AjvJsonSchemaValidator();
  private readonly dispatch: Dispatch;

  constructor(table: OperationTable<never>, dispatch: Dispatch) {
    this.tools = toolsOf(table);
    this.dispatch = dispatch;
  }

  /** Serves the pipe whose files are in `directory`. */
  async connect(directory: string, caller: Caller, onClose: () => void): Promise<PipeTransport> {
    const isRepeatable = (tool: string): boolean => !!this.tools.get(tool)?.definition.annotations?.readOnlyHint;
    const transport = new PipeTransport(directory, isRepeatable);
    await this.serve(transport, caller, onClose);
    return transport;
  }

  private serve(transport: Transport, caller: Caller, onClose: () => void): Promise<void> {
    const server = new Server(
      { name: 'bough', version: currentBuild().version },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS, jsonSchemaValidator: this.validator },
    );
    server.onclose = onClose;
    server.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: [...this.tools.values()].map(({ definition }) => definition),
    }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
      const tool = this.tools.get(params.name);
      if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${JSON.stringify(params.name)}.`);
      const notices: string[] = [];
      const call: Call = { caller, signal, notice: (message) => notices.push(message), handOver: () => {} };
      try {
        const result = await this.dispatch(tool.operation, inputFor(tool, params.arguments ?? {}), call);
        return resultOf(result, notices.slice(-MAX_NOTICES));
      } catch (error) {
        return { isError: true, content: [{ type: 'text', text: messageOf(error) }] };
      }
    });
    return server.connect(transport);
  }
}
