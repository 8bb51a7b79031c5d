// The scripted agent behind `--agent demo`. It is launched with Claude Code's arguments, and its prompt on stdin.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isatty } from 'node:tty';
import { readIfExists, writeAtomically } from '../../drivers/files.ts';
import { Hooks } from './hooks.ts';
import { Screen } from './screen.ts';
import { Turn } from './turn.ts';

function option(name: string): string {
  const index = process.argv.indexOf(name);
  return index < 0 ? '' : (process.argv[index + 1] ?? '');
}

const prompt = isatty(0) ? '' : readFileSync(0, 'utf8').trim();
const sessionId = option('--resume') || option('--session-id') || randomUUID();
// Among the task's own files, so that it goes when the task does.
const transcript = join(dirname(option('--settings')), `demo-${sessionId}.json`);
const hooks = new Hooks(option('--plugin-dir'), option('--settings'), {
  session_id: sessionId,
  transcript_path: transcript,
  cwd: process.cwd(),
});
const screen = new Screen(JSON.parse(readIfExists(transcript) ?? '[]'), {
  onMessage: submit,
  onInterrupt: () => turn?.interrupt(),
  onQuit: () => quit('prompt_input_exit'),
});
let turn: Turn | undefined;

function save(): void {
  if (screen.entries.length) writeAtomically(transcript, JSON.stringify(screen.entries));
}

function submit(message: string): void {
  const running = turn?.isOver ? undefined : turn;
  turn = running ?? new Turn(screen, hooks);
  turn.add(message);
  save();
  if (!running) void turn.play().then(save);
}

function quit(reason: string): void {
  save();
  void hooks.fire('SessionEnd', { reason }).then(() => process.exit(0));
}

process.on('SIGTERM', () => quit('other'));
void hooks.fire('SessionStart', { source: option('--resume') ? 'resume' : 'startup' });
if (prompt) submit(prompt);
