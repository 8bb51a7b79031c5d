import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { deserializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CancelledNotificationSchema,
  ErrorCode,
  isJSONRPCRequest,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import { MAX_REQUEST_BYTES } from '../core/protocol.ts';
import { openFifo } from '../drivers/fifo.ts';

/** Marks the file of a call that may have changed something. */
const BEGUN = '.begun';

const FATE_UNKNOWN =
  "bough's daemon ended during this call, which may or may not have taken effect; check before you repeat it.";

/**
 * The daemon's end of `tmux/mcp`: messages come as numbered files, and replies go down a FIFO. A request's file
 * stays until its reply is written, so whatever a daemon leaves is still owed an answer.
 */
export class PipeTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Files that have been read and not yet answered, with the ids of their requests. */
  private readonly owed = new Map<string, RequestId | null>();
  private readonly directory: string;
  private readonly isRepeatable: (tool: string) => boolean;
  private readonly out: Socket;

  constructor(directory: string, isRepeatable: (tool: string) => boolean) {
    this.directory = directory;
    this.isRepeatable = isRepeatable;
    this.out = openFifo(join(directory, 'out'), 'write').on('error', () => {});
    this.out.once('close', () => this.onclose?.());
  }

  async start(): Promise<void> {
    writeFileSync(join(this.directory, 'connected'), '');
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const file = 'method' in message ? undefined : this.fileOf(message.id);
    this.reply(message, file);
  }

  async close(): Promise<void> {
    if (!this.out.closed) await once(this.out.destroy(), 'close');
  }

  /** Takes whatever has come, in order. */
  read(): void {
    if (this.out.destroyed) return;
    const arrived = this.files()
      .filter((file) => !this.owed.has(file))
      .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))
      .flatMap((file) => this.parse(file) ?? []);
    // A call that its client gave up on while no daemon ran must not begin now.
    const cancelled = arrived.map(({ message }) => cancelledBy(message));
    for (const { file, message } of arrived) {
      if (!isJSONRPCRequest(message)) this.notify(file, message);
      else if (cancelled.includes(message.id)) this.settle(file);
      else this.begin(file, message);
    }
    this.closeIfEnded();
  }

  private files(): string[] {
    return existsSync(this.directory) ? readdirSync(this.directory).filter((file) => /^\d/.test(file)) : [];
  }

  private fileOf(id: RequestId | undefined): string | undefined {
    return [...this.owed].find(([, owedTo]) => owedTo === id)?.[0];
  }

  private parse(file: string): { file: string; message: JSONRPCMessage } | undefined {
    const path = join(this.directory, file);
    const line = statSync(path).size > MAX_REQUEST_BYTES ? null : readFileSync(path, 'utf8');
    // It is still being written.
    if (line !== null && !line.endsWith('\n')) return undefined;
    try {
      if (line?.trim() !== '') return { file, message: deserializeMessage(line ?? '') };
      this.settle(file);
    } catch {
      const error = { code: ErrorCode.ParseError, message: 'Expected one JSON-RPC message per line, of 8 MB at most.' };
      this.owed.set(file, null);
      this.reply({ jsonrpc: '2.0', id: null, error }, file);
    }
    return undefined;
  }

  private notify(file: string, message: JSONRPCMessage): void {
    this.onmessage?.(message);
    this.settle(file);
    // A cancelled request gets no reply.
    this.settle(this.fileOf(cancelledBy(message)));
  }

  private begin(file: string, request: JSONRPCRequest): void {
    const { id, method, params } = request;
    if (file.endsWith(BEGUN)) {
      this.owed.set(file, id);
      this.reply(
        { jsonrpc: '2.0', id, result: { isError: true, content: [{ type: 'text', text: FATE_UNKNOWN }] } },
        file,
      );
      return;
    }
    const name = method === 'tools/call' && !this.isRepeatable(String(params?.name)) ? file + BEGUN : file;
    renameSync(join(this.directory, file), join(this.directory, name));
    this.owed.set(name, id);
    this.onmessage?.(request);
  }

  private reply(message: object, file: string | undefined): void {
    this.out.write(`${JSON.stringify(message)}\n`, (error) => {
      if (error) return;
      this.settle(file);
      this.closeIfEnded();
    });
  }

  private settle(file: string | undefined): void {
    if (!file) return;
    rmSync(join(this.directory, file), { force: true });
    this.owed.delete(file);
  }

  /** A client that has closed its end still gets the answers to what it asked. */
  private closeIfEnded(): void {
    if (existsSync(join(this.directory, 'ended')) && !this.files().length) void this.close();
  }
}

function cancelledBy(message: JSONRPCMessage): RequestId | undefined {
  return CancelledNotificationSchema.safeParse(message).data?.params.requestId;
}
