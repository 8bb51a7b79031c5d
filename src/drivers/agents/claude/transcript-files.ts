import { type Dirent, readdirSync, statSync } from 'node:fs';

export interface TranscriptFile {
  path: string;
  sessionId: string;
  isSubagent: boolean;
  size: number;
  /** The modification time in nanoseconds: a session at work writes many times a second. */
  modified: string;
}

const EXTENSION = '.jsonl';

/** What cannot be read must not hide the rest. */
function entriesOf(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return [];
  }
}

function fileAt(path: string, sessionId: string, isSubagent: boolean): TranscriptFile[] {
  try {
    const stats = statSync(path, { bigint: true });
    const facts = { size: Number(stats.size), modified: String(stats.mtimeNs) };
    return stats.isFile() ? [{ path, sessionId, isSubagent, ...facts }] : [];
  } catch {
    return [];
  }
}

function subagentsIn(directory: string, sessionId: string): TranscriptFile[] {
  return entriesOf(directory).flatMap((entry) => {
    const path = `${directory}/${entry.name}`;
    if (entry.isDirectory()) return entry.name === 'model-calls' ? [] : subagentsIn(path, sessionId);
    return entry.name.startsWith('agent-') && entry.name.endsWith(EXTENSION) ? fileAt(path, sessionId, true) : [];
  });
}

/** The transcripts in one of Claude's project folders, with those of their subagents. */
export function transcriptsIn(folder: string): TranscriptFile[] {
  return entriesOf(folder).flatMap(({ name }) =>
    name.endsWith(EXTENSION)
      ? fileAt(`${folder}/${name}`, name.slice(0, -EXTENSION.length), false)
      : subagentsIn(`${folder}/${name}/subagents`, name),
  );
}

export function foldersIn(directory: string): string[] {
  return entriesOf(directory).map(({ name }) => `${directory}/${name}`);
}
