import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { type ApiRequest, chooseReply, isConversation, promptsIn, type Reply } from './mock-scripts.ts';
import { until } from './until.ts';

export type { ApiRequest };

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};
const USAGE = { input_tokens: 1200, cache_read_input_tokens: 8000, cache_creation_input_tokens: 0, output_tokens: 40 };

/** A stand-in for the Messages API. `mock-scripts.ts` lists what a prompt can make it do. */
export class MockApi {
  private readonly received: ApiRequest[] = [];
  private readonly released = new Set<string>();
  private readonly releases = new EventEmitter().setMaxListeners(0);
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendError(response, 400, `The mock failed: ${error}`);
    });
  });

  async listen(socket: string): Promise<void> {
    await once(this.server.listen(socket), 'listening');
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  requests(): ApiRequest[] {
    return [...this.received];
  }

  /** Each user text that reached the model, once, although every request repeats those before it. */
  prompts(): string[] {
    const byPlace = new Map<string, string>();
    for (const { messages, metadata } of this.received.filter(isConversation)) {
      for (const [place, text] of messages.flatMap(promptsIn).entries()) {
        // A text gains a newline once another follows it in the same message.
        const key = `${metadata?.user_id} ${place} ${text.trimEnd()}`;
        if (!byPlace.has(key)) byPlace.set(key, text);
      }
    }
    return [...byPlace.values()];
  }

  /** Waits until a `[[hold NAME]]` or `[[pause NAME]]` reply is open. */
  async holding(name: string): Promise<void> {
    await until(() => this.releases.listenerCount(name), `the model to hold "${name}"`);
  }

  /** Lets such a reply finish, now and from now on. */
  release(name: string): void {
    this.released.add(name);
    this.releases.emit(name);
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = incoming.url?.split('?')[0];
    if (path === '/v1/messages/count_tokens') return sendJson(response, 200, { input_tokens: USAGE.input_tokens });
    if (path !== '/v1/messages') return sendError(response, 404, 'The mock has no such route');

    const request = (await json(incoming)) as ApiRequest;
    this.received.push(request);
    const reply = chooseReply(request);
    const hungUp = new AbortController();
    response.on('close', () => hungUp.abort());
    if (reply.after) await this.releaseOf(reply.after, hungUp.signal);
    if (reply.kind === 'error') return sendError(response, reply.status, `Mock error ${reply.status}`);

    const pieces = this.pieces(reply, hungUp.signal);
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model: request.model, usage: USAGE };
    const tool = reply.kind === 'tool' && { type: 'tool_use', id: newId('toolu'), name: reply.name };
    const ending = { stop_reason: tool ? 'tool_use' : 'end_turn', stop_sequence: null };

    if (!request.stream) {
      let text = '';
      for await (const piece of pieces) text += piece;
      const block = tool ? { ...tool, input: JSON.parse(text) } : { type: 'text', text };
      return sendJson(response, 200, { ...message, ...ending, content: [block] });
    }

    const emit = (type: string, fields: object = {}): void => {
      response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
    };
    response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': newId('req') });
    emit('message_start', { message: { ...message, content: [], stop_reason: null } });
    emit('content_block_start', {
      index: 0,
      content_block: tool ? { ...tool, input: {} } : { type: 'text', text: '' },
    });
    for await (const text of pieces) {
      const delta = tool ? { type: 'input_json_delta', partial_json: text } : { type: 'text_delta', text };
      emit('content_block_delta', { index: 0, delta });
    }
    emit('content_block_stop', { index: 0 });
    for (const [at, input] of ((reply.kind === 'tool' && reply.alongside) || []).entries()) {
      const index = at + 1;
      emit('content_block_start', { index, content_block: { ...tool, id: newId('toolu'), input: {} } });
      emit('content_block_delta', { index, delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) } });
      emit('content_block_stop', { index });
    }
    emit('message_delta', { delta: ending, usage: USAGE });
    emit('message_stop');
    response.end();
  }

  private async releaseOf(name: string, signal: AbortSignal): Promise<void> {
    if (!this.released.has(name)) await once(this.releases, name, { signal });
  }

  private async *pieces(reply: Reply, signal: AbortSignal): AsyncGenerator<string> {
    if (reply.kind === 'text') yield reply.text;
    if (reply.kind === 'tool') yield JSON.stringify(reply.input);
    if (reply.kind === 'hold') {
      // Claude Code shows streamed text only in whole lines.
      yield `Holding ${reply.name}.\n\n`;
      await this.releaseOf(reply.name, signal);
      yield `Released ${reply.name}.`;
    }
    if (reply.kind === 'slow') {
      for (let step = 1; step <= reply.seconds * 4; step++) yield delay(250, `Step ${step}.\n`, { signal });
    }
  }
}

function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll('-', '')}`;
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function sendError(response: ServerResponse, status: number, message: string): void {
  sendJson(response, status, { type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } });
}
