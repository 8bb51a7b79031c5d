import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';

/** Claude Code takes 25,000 tokens at most. */
const MAX_CHARACTERS = 50_000;

/** What only a view needs of a task. */
const FOR_VIEWS = new Set(['pane', 'unseen', 'pinned', 'since', 'createdAt', 'sessionId', 'contextUsed']);

function isTask(value: object): boolean {
  return 'stage' in value && 'activity' in value;
}

function withoutNoise(this: object, key: string, value: unknown): unknown {
  if (!key || Array.isArray(this)) return value;
  if (value === null) return undefined;
  if (!isTask(this)) return value;
  const isEmpty = Array.isArray(value) ? !value.length : !value && key !== 'exitCode' && key !== 'access';
  return isEmpty || FOR_VIEWS.has(key) ? undefined : value;
}

/** The operation's result as JSON, less what says nothing, and then any warnings. */
export function resultOf(value: unknown, notices: string[]): CallToolResult {
  const json = JSON.stringify(value ?? {}, withoutNoise);
  const cut = `Cut short at ${MAX_CHARACTERS} of ${json.length} characters; ask for less, or use the bough command.`;
  const notes = json.length > MAX_CHARACTERS ? [...notices, cut] : notices;
  const texts = [json.slice(0, MAX_CHARACTERS), ...(notes.length ? [notes.join('\n')] : [])];
  return { content: texts.map((text) => ({ type: 'text', text })) };
}
