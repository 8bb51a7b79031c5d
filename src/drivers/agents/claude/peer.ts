import { once } from 'node:events';
import { connect } from 'node:net';

const TIMEOUT_MS = 5000;

/** Claude Code tells its model that such a message is another session's. It passes by drafts and waits out dialogs. */
export async function postToPeer(path: string, text: string): Promise<void> {
  const socket = connect({ path, signal: AbortSignal.timeout(TIMEOUT_MS) });
  socket.end(`${JSON.stringify({ type: 'user', message: { role: 'user', content: text } })}\n`);
  await once(socket, 'finish').finally(() => socket.destroy());
}
