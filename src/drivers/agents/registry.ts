import { basename, join } from 'node:path';
import { parse } from 'shell-quote';
import { currentBuild } from '../../core/build.ts';
import { expandHome } from '../../core/paths.ts';
import { shellWords } from '../../core/shell.ts';
import type { AgentDriver, Conversation } from './agent.ts';
import { parseHook } from './claude/events.ts';
import { launchClaude } from './claude/launch.ts';
import { asPlainMessage, isSameMessage } from './claude/message.ts';
import { readRequest } from './claude/request.ts';
import { readInputBox, readStartupDialog } from './claude/screen.ts';

export const claudeConversation: Conversation = {
  parseEvent: parseHook,
  readRequest,
  readInputBox,
  readStartupDialog,
  asPlainMessage,
  isSameMessage,
};

const claude: AgentDriver = {
  installHint: 'install Claude Code, pass --agent with another command, or try "bough demo"',
  launch: launchClaude,
  conversation: claudeConversation,
};

/** Any other command line. It reports nothing, so it shows as working until it exits. */
const command: AgentDriver = {
  installHint: 'install it, or pass another --agent',
  launch: ({ argv }) => ({ command: `exec ${shellWords(...argv)}`, sessionId: null }),
};

export const KNOWN_AGENTS = ['claude'];
export const CLAUDE_MODELS = ['opus', 'sonnet', 'haiku'];

export interface Agent {
  driver: AgentDriver;
  argv: string[];
  /** The program that must exist, where the command line makes that plain. */
  program: string | null;
}

const SHELL_WORDS = /^(cd|exec|export|source|\.|set|trap|read|exit|for|while|until|if|case|:|\{|!)$|=/;

/** Works out what `--agent` names: a known agent, perhaps with a path and arguments, or a line of shell. */
export function agentFor(line: string, extraArgs: string[] = []): Agent {
  // The demo's scripted agent takes Claude's arguments and calls the same hooks.
  if (line === 'demo') {
    const argv = [join(currentBuild().directory, 'demo-agent'), ...extraArgs];
    return { driver: claude, argv, program: null };
  }
  const words = /[$`\n]|\s~/.test(line.trim()) ? [] : parse(line);
  if (words.every((word) => typeof word === 'string') && basename(words[0] ?? '') === 'claude') {
    const program = expandHome(words[0] ?? '');
    return { driver: claude, argv: [program, ...words.slice(1), ...extraArgs], program };
  }
  const first = /^\s*([\w@+:,./=-]+)(\s|$)/.exec(line)?.[1];
  return {
    driver: command,
    argv: ['/bin/sh', '-c', extraArgs.length ? `${line} "$@"` : line, 'sh', ...extraArgs],
    program: first && !SHELL_WORDS.test(first) ? first : null,
  };
}
