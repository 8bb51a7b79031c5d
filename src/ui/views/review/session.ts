import { coalesce } from '../../../core/async.ts';
import type { FileChange, Scope } from '../../../core/diff.ts';
import { messageOf } from '../../../core/errors.ts';
import type { Result } from '../../../features/operations.ts';
import type { Place } from '../../../features/projects/place.ts';
import { Selection } from '../../kit/list.ts';
import type { Host } from '../../kit/view.ts';
import { DiffPane } from './pane.ts';
import type { Layout } from './rows.ts';

export interface FileItem {
  key: string;
  file: FileChange;
}

/** Nothing watches a worktree, so it is asked again: seldom enough that asking takes a small share of the time. */
const MIN_POLL_MS = 600;
const POLL_FACTOR = 10;
const CACHED_DIFFS = 4;
/** The file on screen is painted before the next is fetched. */
const PREFETCH_MS = 30;

/** What is being reviewed, kept current while it is on screen. */
export class Session {
  readonly host: Host;
  readonly files = new Selection<FileItem>();
  place: Place;
  scope: Partial<Scope>;
  listing: Result<'review files'> | null = null;
  pane: DiffPane | null = null;
  layout: Layout = { context: 3, isSplit: false };
  query = '';
  /** Why there is nothing to show. */
  problem: string | null = null;
  private readonly diffs = new Map<string, Promise<Result<'review file'>>>();
  private readonly relist = coalesce(() => this.list());
  private paneVersion = '';
  /** Counts the person's changes. A listing that began before one is out of date. */
  private generation = 0;
  private failures = 0;
  private timer: NodeJS.Timeout | undefined;
  private isLive = false;

  constructor(host: Host, place: Place, scope: Partial<Scope>) {
    this.host = host;
    this.place = place;
    this.scope = scope;
  }

  async start(): Promise<void> {
    if (this.isLive) return;
    this.isLive = true;
    await this.poll();
  }

  stop(): void {
    this.isLive = false;
    clearTimeout(this.timer);
  }

  reload(): Promise<void> {
    this.generation++;
    return this.relist();
  }

  /** Comments come with a file's diff. */
  reloadComments(): Promise<void> {
    this.diffs.clear();
    this.paneVersion = '';
    return this.reload();
  }

  async changeScope(scope: Partial<Scope>): Promise<void> {
    const [before, path] = [this.scope, this.files.current?.file.path];
    this.scope = scope;
    await this.reload().catch((error) => {
      this.scope = before;
      throw error;
    });
    const same = this.files.items.findIndex(({ file }) => file.path === path && file.section !== 'viewed');
    await this.showFile(Math.max(0, same));
  }

  get index(): number {
    return this.files.current ? this.files.items.indexOf(this.files.current) : 0;
  }

  showFile(index: number): Promise<void> {
    this.files.moveTo(index);
    return this.showCurrent();
  }

  /** A file's pane, off screen. */
  async paneOf(item: FileItem): Promise<DiffPane> {
    return new DiffPane(item.file, await this.diffOf(item), this.layout);
  }

  private async poll(): Promise<void> {
    const startedAt = performance.now();
    const isFixed = !!this.listing && !this.problem && ['commit', 'turn'].includes(this.listing.scope.scope);
    if (!isFixed) {
      await this.relist().catch((error) => {
        // A file can go between being listed and being read, so one failure says nothing.
        if (++this.failures > 1 || !this.listing) this.problem = messageOf(error);
      });
      this.host.redraw();
    }
    clearTimeout(this.timer);
    const wait = Math.max(MIN_POLL_MS, POLL_FACTOR * (performance.now() - startedAt));
    if (this.isLive) this.timer = setTimeout(() => void this.poll(), wait);
  }

  private async list(): Promise<void> {
    const { generation } = this;
    const listing = await this.host.client('review files', { ...this.place, ...this.scope });
    if (generation !== this.generation) return;
    Object.assign(this, { listing, place: listing.place, scope: listing.scope });
    this.files.update(listing.files.map((file) => ({ key: `${file.section} ${file.path}`, file })));
    await this.showCurrent();
    this.failures = 0;
    this.problem = null;
  }

  private versionOf({ key, file }: FileItem): string {
    const comments = this.listing?.comments.filter(({ path }) => path === file.path);
    return JSON.stringify([key, file.version, this.scope.scope, comments]);
  }

  private diffOf(item: FileItem): Promise<Result<'review file'>> {
    const version = this.versionOf(item);
    const input = { ...this.place, change: item.file, scope: this.scope.scope ?? 'all' };
    const diff = this.diffs.get(version) ?? this.host.client('review file', input);
    this.diffs.set(version, diff);
    diff.catch(() => this.diffs.delete(version));
    for (const old of [...this.diffs.keys()].slice(0, -CACHED_DIFFS)) this.diffs.delete(old);
    return diff;
  }

  private async showCurrent(): Promise<void> {
    const item = this.files.current;
    if (!item) [this.pane, this.paneVersion] = [null, ''];
    if (!item || this.versionOf(item) === this.paneVersion) return;
    const isSameFile = (): boolean =>
      this.pane?.file.path === item.file.path && this.pane.file.section === item.file.section;
    // The lines that are being selected hold still.
    if (isSameFile() && this.pane?.anchor !== null) return;
    const version = this.versionOf(item);
    const diff = await this.diffOf(item);
    // Keys that follow must find the pane that goes with the list.
    if (!this.files.current || version !== this.versionOf(this.files.current)) return this.showCurrent();
    if (version === this.paneVersion) return;
    this.pane = new DiffPane(item.file, diff, this.layout, isSameFile() ? (this.pane ?? undefined) : undefined);
    this.paneVersion = version;
    const next = this.files.items[this.index + 1];
    if (next) setTimeout(() => this.isLive && this.diffOf(next), PREFETCH_MS);
  }
}
