/**
 * What the mock model does, as told by directives in the newest prompt. Several run in order, one reply each:
 *
 *   [[bash COMMAND]]     call the Bash tool
 *   [[tool NAME JSON]]   call any tool
 *   [[each NAME JSON]]   call a tool once for each input in a list, all in one reply
 *   [[ask]]              ask "Which size?", Small or Large
 *   [[plan]]             write a plan and ask for approval (needs plan mode)
 *   [[sub DIRECTIVE]]    start a subagent with that directive, such as [[sub hold review]]
 *   [[bgsub DIRECTIVE]]  the same, in the background
 *   [[pause NAME]]       hold back the next directive's reply until the test releases NAME
 *
 * These end the turn; without one it ends with "Done.":
 *
 *   [[say TEXT]]         reply with this text
 *   [[hold NAME]]        stream "Holding NAME.", and finish once the test releases NAME
 *   [[slow SECONDS]]     stream for that long
 *   [[err STATUS]]       fail with this HTTP status
 */

export interface Message {
  role: string;
  content: string | { type: string; text?: string }[];
}

export interface ApiRequest {
  model: string;
  messages: Message[];
  system?: unknown;
  tools?: { name: string }[];
  stream?: boolean;
  metadata?: { user_id?: string };
}

export type Reply = { after?: string } & (
  | { kind: 'text'; text: string }
  | { kind: 'tool'; name: string; input: unknown; alongside?: unknown[] }
  | { kind: 'hold'; name: string }
  | { kind: 'slow'; seconds: number }
  | { kind: 'error'; status: number }
);

const say = (text: string): Reply => ({ kind: 'text', text });
const call = (name: string, input: unknown): Reply => ({ kind: 'tool', name, input });

function subagent(directive: string, background: boolean): Reply {
  return call('Agent', {
    description: 'Look around',
    prompt: `Look around [[${directive || 'say Nothing to report.'}]]`,
    subagent_type: 'general-purpose',
    run_in_background: background,
  });
}

const QUESTION = {
  question: 'Which size?',
  header: 'Size',
  multiSelect: false,
  options: [
    { label: 'Small', description: 'Fits a pocket' },
    { label: 'Large', description: 'Fits a bag' },
  ],
};

const SCRIPTS: Record<string, (argument: string, request: ApiRequest) => Reply[]> = {
  bash: (command) => [call('Bash', { command, description: 'Run the command' })],
  tool: (argument) => {
    const [name = ''] = argument.split(' ');
    return [call(name, JSON.parse(argument.slice(name.length) || '{}'))];
  },
  each: (argument) => {
    const [name = ''] = argument.split(' ');
    const [input, ...alongside] = JSON.parse(argument.slice(name.length));
    return [{ kind: 'tool', name, input, alongside }];
  },
  ask: () => [call('AskUserQuestion', { questions: [QUESTION] })],
  plan: (_, request) => {
    // Claude Code picks the file, and names it in its instructions.
    const file = /\/[^\s"`]+\/plans\/[^\s"`]+\.md/.exec(JSON.stringify(request.messages))?.[0];
    return [call('Write', { file_path: file, content: '# Plan\n\nMake the change.\n' }), call('ExitPlanMode', {})];
  },
  sub: (directive) => [subagent(directive, false)],
  bgsub: (directive) => [subagent(directive, true)],
  say: (text) => [say(text)],
  hold: (name) => [{ kind: 'hold', name }],
  slow: (seconds) => [{ kind: 'slow', seconds: Number(seconds) }],
  err: (status) => [{ kind: 'error', status: Number(status) }],
};

/** Titles and the like are asked for without tools. */
export function isConversation(request: ApiRequest): boolean {
  return Boolean(request.tools?.length);
}

const MID_TURN = /^The user sent a new message while you were working:\n(.*)\n\nThis is how Claude Code/s;

/** What was said in a message, without the context that Claude Code adds. */
export function promptsIn({ role, content }: Message): string[] {
  if (role !== 'user') return [];
  const texts = typeof content === 'string' ? [content] : content.flatMap((block) => block.text ?? []);
  const isAdded = (text: string): boolean => text.startsWith('<system-reminder>') || text.trim() === 'Tool loaded.';
  return texts.filter((text) => !isAdded(text)).map((text) => MID_TURN.exec(text)?.[1] ?? text);
}

/** Needs no memory: the replies since the newest prompt say how far its script has come. */
export function chooseReply(request: ApiRequest): Reply {
  if (!isConversation(request)) {
    return say(/title/i.test(JSON.stringify(request.system ?? '')) ? '{"title":"Mock title"}' : 'Noted.');
  }
  const asked = request.messages.findLastIndex((message) => promptsIn(message).length > 0);
  const [newest, ...since] = request.messages.slice(asked);
  const prompt = (newest && promptsIn(newest).at(-1)) ?? '';
  if (prompt.startsWith('CRITICAL: Respond with TEXT ONLY')) return say('<summary>Work so far.</summary>');
  // A notification quotes the command or prompt that it reports on.
  const directives = prompt.includes('<task-notification>') ? [] : [...prompt.matchAll(/\[\[(\w+) ?(.*?)\]\](?!\])/gs)];
  const replies = directives.flatMap(([, name = '', argument = ''], index) => {
    const [, previous, after] = directives[index - 1] ?? [];
    return (SCRIPTS[name]?.(argument, request) ?? []).map((reply) =>
      previous === 'pause' ? { ...reply, after } : reply,
    );
  });
  return replies[since.filter((message) => message.role === 'assistant').length] ?? say('Done.');
}
