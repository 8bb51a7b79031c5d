import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import { Signal } from '../../core/async.ts';
import { currentBuild } from '../../core/build.ts';
import { BoughError } from '../../core/errors.ts';
import type { IndexProgress } from '../../core/history.ts';
import type { Log } from '../../core/log.ts';
import type { FromIndexer, Question, Questions, Sources, Topic } from './indexer/protocol.ts';
import { discardStore } from './indexer/store.ts';

const IDLE_MS = 30_000;
/** V8 would let garbage pile up far beyond what the work needs. */
const NODE_FLAGS = ['--max-semi-space-size=4'];

interface Pending {
  question: Question;
  isRepeated: boolean;
  resolve(answer: unknown): void;
  reject(error: Error): void;
}

/** The daemon's end of the indexer: a process of its own, so that all its memory goes back when it exits. */
export class IndexProcess {
  /** Null unless it has been at work for a while. */
  progress: IndexProgress | null = null;
  readonly progressed = new Signal();
  private readonly file: string;
  private readonly log: Log;
  private readonly pending = new Map<number, Pending>();
  private child: ChildProcess | null = null;
  private idleTimer: NodeJS.Timeout | undefined;
  private nextId = 1;

  constructor(file: string, log: Log) {
    this.file = file;
    this.log = log;
  }

  ask<T extends Topic>(
    topic: T,
    input: Questions[T]['input'],
    sources: Sources,
    signal?: AbortSignal,
  ): Promise<Questions[T]['answer']> {
    const question = { id: this.nextId++, topic, input, sources } as Question;
    const cancel = (): void => {
      this.child?.send({ cancel: question.id });
      this.pending.get(question.id)?.reject(new BoughError('The request was cancelled.'));
    };
    return new Promise<Questions[T]['answer']>((resolve, reject) => {
      this.pending.set(question.id, { question, isRepeated: false, resolve, reject });
      this.running().send(question);
      if (signal?.aborted) cancel();
      signal?.addEventListener('abort', cancel);
    }).finally(() => {
      signal?.removeEventListener('abort', cancel);
      this.pending.delete(question.id);
      this.dismissWhenIdle();
    });
  }

  private running(): ChildProcess {
    if (this.child) return this.child;
    const child = fork(join(currentBuild().directory, 'indexer.cjs'), [this.file], {
      execArgv: NODE_FLAGS,
      // Reading the certificates would double the time that it takes to start.
      env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    let failure: string | undefined;
    child.on('message', (message: FromIndexer) => {
      if ('failure' in message) failure = message.failure;
      else if ('progress' in message) this.report(message.progress);
      else this.pending.get(message.id)?.resolve(message.answer);
    });
    // A message sent as it exits fails, and is sent again below.
    child.on('error', (error) => child.pid || this.recover(child, error.message, false));
    child.on('close', (code, signal) => this.recover(child, failure ?? `it ended with ${signal ?? code}`, !!failure));
    this.child = child;
    return child;
  }

  /** The index is only a cache, so whatever went wrong with it, a new one is tried. */
  private recover(child: ChildProcess, cause: string, isDamaged: boolean): void {
    if (child !== this.child) return;
    this.child = null;
    this.report(null);
    this.log.info(`The history index stopped: ${cause}`);
    try {
      if (isDamaged) discardStore(this.file);
    } catch (error) {
      this.log.error('Removing the history index', error);
    }
    for (const pending of this.pending.values()) {
      if (pending.isRepeated) pending.reject(new BoughError(`Cannot build the history index, ${this.file}: ${cause}`));
      else this.running().send(pending.question);
      pending.isRepeated = true;
    }
  }

  private report(progress: IndexProgress | null): void {
    const isNews = progress !== this.progress;
    this.progress = progress;
    if (isNews) this.progressed.emit();
    this.dismissWhenIdle();
  }

  private dismissWhenIdle(): void {
    clearTimeout(this.idleTimer);
    if (!this.child || this.pending.size || this.progress) return;
    this.idleTimer = setTimeout(() => {
      if (this.pending.size) return;
      this.child?.disconnect();
      this.child = null;
    }, IDLE_MS);
  }
}
