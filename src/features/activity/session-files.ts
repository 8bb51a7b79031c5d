import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { coalesce, Signal, type Unsubscribe } from '../../core/async.ts';
import type { Environment } from '../../core/caller.ts';
import { hasCode } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import { askForSessions, type LiveSession, parseSession } from '../../drivers/agents/claude/sessions.ts';
import type { Values } from '../../drivers/db/values.ts';
import { watchDirectory } from '../../drivers/files.ts';
import { isRunning, isSameProcess } from '../../drivers/process-table.ts';

/** A file is rewritten in place, so a single failed read is only a write caught halfway. */
const UNREADABLE_AFTER_MS = 1000;
const ASK_EVERY_MS = 2000;

interface Source {
  /** A PATH on which `claude` can be found. */
  path: string | undefined;
  sessions: Map<number, LiveSession>;
  /** Since when each live process's file has failed to read. Pid 0 is the directory itself. */
  unreadable: Map<number, number>;
  ask: () => Promise<void>;
  askedAt: number;
  stop: Unsubscribe;
}

/** Every running Claude Code, from the session files in each config directory that bough has met. */
export class SessionFiles {
  readonly changed = new Signal();
  private readonly sources = new Map<string, Source>();
  private readonly known: Values<string>;
  private readonly env: Environment;
  private readonly log: Log;

  constructor(known: Values<string>, env: Environment, log: Log) {
    this.known = known;
    this.env = env;
    this.log = log;
    for (const [directory, path] of known.entries()) this.watch(directory, path);
  }

  all(): LiveSession[] {
    return [...this.sources.values()].flatMap((source) => [...source.sessions.values()]);
  }

  directories(): string[] {
    return [...this.sources.keys()];
  }

  watch(directory: string, path: string | undefined): void {
    const known = this.sources.get(directory);
    if (path && path !== known?.path) this.known.set(directory, path);
    if (known) {
      // The daemon's own PATH may lack `claude`; that of a task which has just started it does not.
      known.path = path || known.path;
      return;
    }
    const source: Source = {
      path,
      sessions: new Map(),
      unreadable: new Map(),
      ask: coalesce(() => this.askClaude(directory, source)),
      askedAt: 0,
      stop: watchDirectory(join(directory, 'sessions'), (name) => this.read(directory, source, name)),
    };
    this.sources.set(directory, source);
    this.read(directory, source, null);
  }

  /** Reads every file again, once for any number of calls made together. */
  readonly reread = coalesce(async () => {
    for (const [directory, source] of this.sources) this.read(directory, source, null);
  });

  /** Drops sessions that were killed, whose files stay behind, and asks Claude about unreadable ones. */
  check(now: number): void {
    for (const source of this.sources.values()) {
      const dead = [...source.sessions.keys()].filter((pid) => !isRunning(pid));
      for (const pid of dead) source.sessions.delete(pid);
      if (dead.length) this.changed.emit();
      for (const pid of source.unreadable.keys()) if (pid && !isRunning(pid)) source.unreadable.delete(pid);
      const isBlind = [...source.unreadable.values()].some((since) => now - since > UNREADABLE_AFTER_MS);
      if (isBlind && now - source.askedAt > ASK_EVERY_MS) {
        source.askedAt = now;
        void source.ask();
      }
    }
  }

  close(): void {
    for (const source of this.sources.values()) source.stop();
  }

  private read(directory: string, source: Source, changedName: string | null): void {
    const folder = join(directory, 'sessions');
    const attempt = (pid: number, read: () => void): void => {
      try {
        read();
        source.unreadable.delete(pid);
      } catch (error) {
        if (hasCode(error, 'ENOENT') || (pid && !isSameProcess(pid))) {
          source.sessions.delete(pid);
          source.unreadable.delete(pid);
        } else if (!source.unreadable.has(pid)) source.unreadable.set(pid, Date.now());
      }
    };
    attempt(0, () => {
      for (const name of changedName ? [changedName] : readdirSync(folder)) {
        const pid = Number(/^(\d+)\.json$/.exec(name)?.[1]);
        if (!pid) continue;
        attempt(pid, () => {
          const session = parseSession(JSON.parse(readFileSync(join(folder, name), 'utf8')), directory);
          if (isSameProcess(pid, session.startTime)) source.sessions.set(pid, session);
          else source.sessions.delete(pid);
        });
      }
    });
    this.changed.emit();
  }

  private async askClaude(directory: string, source: Source): Promise<void> {
    try {
      const sessions = await askForSessions(directory, { ...this.env, PATH: source.path });
      // A file that can be read says more, and is newer than this answer.
      const needed = sessions.filter(({ pid }) => source.unreadable.has(pid) || source.unreadable.has(0));
      for (const session of needed) source.sessions.set(session.pid, session);
    } catch (error) {
      this.log.error(`The session files in ${directory} are unreadable, and "claude agents" failed`, error);
      // Hooks alone are better than a status that has stopped changing.
      for (const pid of source.unreadable.keys()) source.sessions.delete(pid);
      if (source.unreadable.has(0)) source.sessions.clear();
      source.askedAt = Date.now() + 60_000;
    }
    this.changed.emit();
  }
}
