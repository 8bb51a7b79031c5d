import { setTimeout as delay } from 'node:timers/promises';
import { BoughError } from '../../core/errors.ts';
import type { Place } from '../../features/projects/place.ts';
import { openInEditor } from '../kit/editor.ts';
import type { Handler, Host, Size, View } from '../kit/view.ts';
import { Browser } from './files/browser.ts';
import { drawFiles, type Look } from './files/draw.ts';
import { isWithin, layoutOf } from './files/layout.ts';
import { absolutePath } from './files/rows.ts';
import type { SearchKind } from './files/search.ts';
import { isFolder } from './files/tree.ts';

const WHEEL_STEP = 3;
const SIDEWAYS_STEP = 16;
const MAX_CATCH_UP_MS = 2000;

export function filesView(host: Host, place: Place): View<'files'> {
  const browser = new Browser(host, place);
  const { list, search, tree } = browser;
  const look: Look = { focus: 'list', asSource: false };
  let room: Size = { rows: 0, columns: 0 };

  const reading = (): Browser['preview'] => (look.focus === 'preview' ? browser.preview : null);
  const move = (step: number): void => {
    const scroller = reading()?.scroller;
    if (scroller) scroller.moveTo(scroller.index + step);
    else browser.moveTo(list.index + step);
  };
  const page = (direction: number): void => {
    const scroller = browser.preview?.scroller;
    scroller?.scroll(direction * Math.max(1, scroller.height - 2));
  };
  const halfPage = (direction: number): void => {
    const scroller = reading()?.scroller ?? list;
    scroller.scroll(direction * Math.ceil(scroller.height / 2));
    void browser.read();
  };
  /** A key that text fields use goes to the field while there is typing. */
  const unlessTyping =
    (name: string, handler: Handler): Handler =>
    () =>
      search.isTyping ? search.field.handle({ type: 'key', name }) : handler();
  const find = (kind: SearchKind): void => {
    look.focus = 'list';
    search.begin(kind);
  };
  /** Keys typed ahead act on the results of what was typed before them. */
  const caughtUp = async (): Promise<void> => {
    // Every later key waits too, Escape among them.
    await Promise.race([search.settled, delay(MAX_CATCH_UP_MS, null, { ref: false })]);
    if (search.isRunning) throw new BoughError('The search is still running; try again when it is done.');
    await browser.read();
  };
  const enterPreview = async (): Promise<void> => {
    await caughtUp();
    if (!browser.preview) return;
    search.isTyping = false;
    look.focus = 'preview';
  };
  const open = (): unknown => {
    const { current } = browser;
    // Nothing waits here, so that a slow search can still be ended.
    if (search.isTyping && search.field.text.trim()) search.isTyping = false;
    else if (current && isFolder(current)) browser.toggle(current);
    else return enterPreview();
    return undefined;
  };
  const left = (): void => {
    const [preview, { current }] = [reading(), browser];
    if (preview?.left) preview.left = Math.max(0, preview.left - SIDEWAYS_STEP);
    else if (preview) look.focus = 'list';
    else if (current && tree.isUnfolded(current.path)) browser.toggle(current);
    else if (current?.parent) browser.moveTo(browser.entries.findIndex(({ path }) => path === current.parent));
  };
  const right = (): unknown => {
    const [preview, { current }] = [reading(), browser];
    if (preview) return preview.scrollRight(SIDEWAYS_STEP);
    return current && tree.isUnfolded(current.path) ? move(1) : open();
  };
  const toChanged = async (step: 1 | -1): Promise<void> => {
    if (!browser.isComplete) await browser.updated;
    const path = tree.changedBeside(browser.current?.path ?? '', step);
    if (path) browser.reveal(path);
    else host.flash('No file has changed.');
  };
  const edit = async (): Promise<void> => {
    await caughtUp();
    const { current, preview } = browser;
    if (!current || !preview || preview.content.kind === 'directory') return host.flash('Select a file to edit.');
    const file = absolutePath(browser.root, current.path);
    if (!file) throw new BoughError('Its name is not UTF-8, so an editor cannot be given it; rename it first.');
    await openInEditor(host, file, preview.line);
    if (search.kind === 'text') search.run(false);
    await browser.read();
  };

  return {
    name: 'files',
    handlers: {
      open,
      edit,
      findName: () => find('name'),
      findText: () => find('text'),
      source() {
        look.asSource = !look.asSource;
      },
      pane() {
        if (!reading()) return enterPreview();
        look.focus = 'list';
        return undefined;
      },
      down: () => move(1),
      up: () => move(-1),
      left: unlessTyping('left', left),
      right: unlessTyping('right', right),
      halfDown: unlessTyping('ctrl-d', () => halfPage(1)),
      halfUp: unlessTyping('ctrl-u', () => halfPage(-1)),
      first: unlessTyping('home', () => move(-Infinity)),
      last: unlessTyping('end', () => move(Infinity)),
      previewDown: () => page(1),
      previewUp: () => page(-1),
      nextChanged: () => toChanged(1),
      previousChanged: () => toChanged(-1),
      back() {
        if (reading()) look.focus = 'list';
        else if (search.kind) browser.reveal(browser.current?.path);
        else host.close();
      },
      close: () => host.close(),
    },
    field: () => (search.isTyping ? search.field : null),
    wantsCharacters: () => search.isTyping,
    refresh: () => browser.refresh(),
    dispose: () => browser.dispose(),

    draw(size) {
      room = size;
      if (!browser.preview) look.focus = 'list';
      return drawFiles(host, browser, look, size);
    },

    handle(event) {
      if (event.type !== 'click' && event.type !== 'wheel') return;
      const boxes = layoutOf(room, look.focus, search.kind);
      const isOnList = isWithin(boxes.list, event.x, event.y);
      const [box, scroller] = isOnList ? [boxes.list, list] : [boxes.preview, browser.preview?.scroller];
      if (!box || !scroller || !isWithin(box, event.x, event.y)) return;
      if (event.type === 'wheel') {
        return isOnList ? browser.moveTo(list.index + event.step) : scroller.scroll(event.step * WHEEL_STEP);
      }
      if (event.y === box.y) return isOnList && find(search.kind ?? 'name');
      const index = scroller.top + event.y - box.y - 1;
      if (index >= scroller.length) return;
      search.isTyping = false;
      look.focus = isOnList ? 'list' : 'preview';
      if (!isOnList) return scroller.moveTo(index);
      browser.moveTo(index);
      if (browser.current && isFolder(browser.current)) browser.toggle(browser.current);
    },
  };
}
