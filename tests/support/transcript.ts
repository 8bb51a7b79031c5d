import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { projectFolder } from '../../src/drivers/agents/claude/sessions.ts';
import type { World } from './world.ts';

export const said = (text: string, more: object = {}): object => ({
  type: 'user',
  message: { role: 'user', content: text },
  ...more,
});

export const replied = (text: string): object => ({
  type: 'assistant',
  message: { role: 'assistant', content: [{ type: 'text', text }], stop_reason: 'end_turn' },
});

export const called = (id: string, name: string, input: object): object => ({
  type: 'assistant',
  message: { role: 'assistant', content: [{ type: 'tool_use', id, name, input }], stop_reason: 'tool_use' },
});

export const returned = (id: string, content: string, more: object = {}): object => ({
  type: 'user',
  message: { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
  ...more,
});

/** Records as Claude Code writes them. A string goes in as it is. */
export function transcriptText(records: (object | string)[], cwd: string = '/home/user/repo'): string {
  const shared = { cwd, gitBranch: 'main', version: '2.1.358', entrypoint: 'cli', timestamp: new Date().toISOString() };
  return records.map((one) => (typeof one === 'string' ? one : `${JSON.stringify({ ...shared, ...one })}\n`)).join('');
}

/** A session that was held in `cwd`. */
export async function writeSession(
  world: World,
  id: string,
  cwd: string,
  records: (object | string)[],
): Promise<{ file: string; append(...more: (object | string)[]): Promise<void> }> {
  const file = join(world.home, '.claude/projects', projectFolder(cwd), `${id}.jsonl`);
  await world.write(file, transcriptText(records, cwd));
  return { file, append: (...more) => appendFile(file, transcriptText(more, cwd)) };
}
