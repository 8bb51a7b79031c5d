import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../support/paths.ts';
import { TranscriptLines } from '../../support/transcript-lines.ts';

export interface Corpus {
  sessions: number;
  outputTokens: number;
  /** Said once, in the oldest session. */
  rareWord: string;
}

const RARE_WORD = 'reconcileLedgerEntry';
const DAY_MS = 86_400_000;

/** Transcripts that average 1.4 MB, with lines of 2.7 KB. Their text is this project's own code and manual. */
export function writeCorpus(directory: string, megabytes: number): Corpus {
  const textOf = (folder: string, extension: string): string =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .flatMap((name) => (name.endsWith(extension) ? readFileSync(join(ROOT, folder, name), 'utf8') : []))
      .join('\n');
  const [code, prose] = [textOf('src', '.ts'), textOf('docs', '.md')];
  let seed = 1;
  const random = (below: number): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % below;
  };
  const some = (text: string, most: number): string => {
    const start = random(text.length - most);
    return text.slice(start, start + 20 + random(most));
  };

  const corpus = { sessions: 0, outputTokens: 0, rareWord: RARE_WORD };
  const turn = (session: TranscriptLines): object[] => {
    const lines = [session.prompt(some(prose, 400))];
    for (let step = random(8); step >= 0; step--) {
      const tokens = [random(50), 1 + random(900), random(9000), random(150_000)];
      const model = random(5) ? 'claude-opus-4-6' : 'claude-haiku-4-5-20251001';
      const reply = { id: `msg_${session.id.slice(0, 8)}${session.time.toString(36)}`, model, tokens };
      corpus.outputTokens += tokens[1] ?? 0;
      lines.push(session.reply(some(prose, 800), { ...reply, stop: step ? 'tool_use' : 'end_turn' }));
      if (!step) break;
      // Claude records a tool's output three times: for the model, for the screen, and in the request.
      const output = some(code, 8000);
      lines.push(session.reply({ command: some(code, 600) }, reply), session.result(output, { toolUseResult: output }));
      lines.push({ type: 'api-request-blob', sessionId: session.id, message: { role: 'user', content: output } });
    }
    return [...lines, { type: 'ai-title', aiTitle: some(prose, 30), sessionId: session.id }];
  };

  for (let bytes = 0; bytes < megabytes * 1e6; corpus.sessions++) {
    const id = `${String(corpus.sessions).padStart(8, '0')}-0000-4000-8000-000000000000`;
    const session = new TranscriptLines(directory, id, { cwd: `/work/project-${random(20)}` });
    session.time = Date.now() - (corpus.sessions ? 1 + random(28) : 30) * DAY_MS - random(DAY_MS);
    const snapshot = {
      attachment: { type: 'prompt_snapshot', systemPrompt: [prose.slice(0, 80_000)] },
      type: 'attachment',
    };
    session.write(session.prompt(corpus.sessions ? 'Hello' : `Rename ${RARE_WORD}`), session.line(snapshot));
    const turns = 1 + random(random(5) ? 24 : 180);
    session.write(...Array.from({ length: turns }, () => turn(session)).flat());
    bytes += statSync(session.file).size;
  }
  return corpus;
}
