import { isDeepStrictEqual } from 'node:util';
import { coalesce } from '../../../core/async.ts';
import { messageOf } from '../../../core/errors.ts';
import type { RawPath } from '../../../drivers/git/git.ts';
import type { Place } from '../../../features/projects/place.ts';
import { Rereader } from '../../kit/rereader.ts';
import type { Host } from '../../kit/view.ts';
import { FilePreview } from './preview.ts';
import { Scroller } from './scroller.ts';
import { Search } from './search.ts';
import { type Entry, FileTree, isFolder, shownPath } from './tree.ts';

/** What the files view shows, kept up to date: the list, its cursor, and the file under that. */
export class Browser {
  readonly tree = new FileTree();
  readonly list = new Scroller();
  readonly search: Search;
  entries: Entry[] = [];
  preview: FilePreview | null = null;
  root = '';
  title = '';
  problem: string | null = null;
  /** Untracked files come a moment after the tracked ones. */
  isComplete = false;
  /** Until it is complete, resolves when it is. */
  updated: Promise<void> = Promise.resolve();
  private readonly host: Host;
  private place: Place;
  private stamp: string | undefined;
  private previewed: Entry | undefined;
  private readonly rereader: Rereader;
  /** Reads the file under the cursor. Held keys skip the files that they pass. */
  readonly read = coalesce(() => this.readCurrent());

  constructor(host: Host, place: Place) {
    this.host = host;
    this.place = place;
    this.rereader = new Rereader(host, () => this.update().catch((error) => this.report(error)));
    const onResults = (isNewQuery: boolean): void => this.relist(isNewQuery ? null : this.current);
    this.search = new Search(host, this.tree, () => this.place, onResults);
  }

  get current(): Entry | undefined {
    return this.entries[this.list.index];
  }

  /** Waits only for what the first paint needs. */
  async refresh(): Promise<void> {
    if (!this.root) await this.listFiles().then(this.read, (error) => this.report(error));
    if (this.root) this.updated = this.rereader.refresh();
  }

  moveTo(index: number): void {
    this.list.moveTo(index);
    void this.read();
  }

  toggle(folder: Entry): void {
    this.tree.toggle(folder.path);
    this.relist(folder);
  }

  /** Ends any search, and shows a file in the tree. */
  reveal(path: RawPath | undefined): void {
    this.search.end();
    this.tree.reveal(path ?? '');
    this.relist(path ? { path } : null);
    this.list.jumpTo(this.list.index);
  }

  dispose(): void {
    this.rereader.stop();
    this.search.end();
  }

  /** Lists anew with the cursor on `wanted`, near where it was if that has gone, or for null at the top. */
  private relist(wanted: Entry | null | undefined): void {
    this.entries = this.search.found?.entries ?? this.tree.rows();
    this.list.length = this.entries.length;
    const index = this.entries.findIndex(
      ({ path, match }) => path === wanted?.path && match?.line === wanted.match?.line,
    );
    this.list.moveTo(wanted === null ? 0 : index === -1 ? this.list.index : index);
    void this.read();
  }

  private async listFiles(): Promise<void> {
    const { tracked, ...listing } = await this.host.client('files list', { ...this.place, stamp: this.stamp });
    ({ root: this.root, title: this.title, place: this.place, stamp: this.stamp } = listing);
    this.problem = null;
    if (tracked === null) return;
    this.tree.setTracked(tracked);
    this.relist(this.current);
  }

  private async update(): Promise<void> {
    const { tree, search } = this;
    const { size } = tree;
    const [changed] = await Promise.all([this.host.client('files changed', this.place), this.listFiles()]);
    tree.setChanged(changed);
    this.isComplete = true;
    this.relist(this.current);
    if (search.kind === 'name' && size !== tree.size) search.run(search.isRunning);
  }

  private async readCurrent(): Promise<void> {
    const entry = this.current;
    if (!entry || isFolder(entry)) this.preview = null;
    else await this.show(entry).catch((error) => this.report(error));
    this.previewed = entry;
    this.host.redraw();
  }

  private async show(entry: Entry): Promise<void> {
    const content = await this.host.client('files read', { ...this.place, path: entry.path });
    const old = this.previewed?.path === entry.path ? this.preview : null;
    const preview =
      old && isDeepStrictEqual(old.content, content) ? old : new FilePreview(shownPath(entry.path), content);
    if (old && old !== preview) preview.takeOver(old);
    if (entry.match && entry !== this.previewed) preview.goTo(entry.match.line ?? 1, this.search.found?.query);
    this.preview = preview;
  }

  private report(error: unknown): void {
    this.problem = messageOf(error);
  }
}
