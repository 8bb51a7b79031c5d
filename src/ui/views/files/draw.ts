import { BOLD, COLORS, DIM, fit, type Line, lineWidth, type Style, span, spread } from '../../../core/styled.ts';
import { plural, wrap } from '../../../core/text.ts';
import { cursorBar } from '../../kit/list.ts';
import { rule, withPrompt } from '../../kit/sheets.ts';
import type { Host, Picture, Size } from '../../kit/view.ts';
import type { Browser } from './browser.ts';
import { layoutOf, type Pane } from './layout.ts';
import { absolutePath, drawEntry, keepEnd, type RowContext } from './rows.ts';
import { isFolder, shownPath } from './tree.ts';

export interface Look {
  focus: Pane;
  asSource: boolean;
}

const PLACEHOLDERS = { name: 'Part of a name', text: 'Text in the files' };
const NOUNS = { name: 'file', text: 'line' };

function note(text: string, columns: number, style: Style = DIM): Line[] {
  return wrap(text, columns - 2).map((part) => [span(` ${part}`, style)]);
}

function contextOf({ tree, root, search }: Browser, columns: number): RowContext {
  return { tree, root, query: search.found?.query ?? '', width: columns - 2 };
}

function listHead({ search, tree, title, root }: Browser, columns: number): Picture {
  const { kind, found } = search;
  if (!kind) {
    const count = span(`${plural(tree.size, 'file')} `, DIM);
    return { lines: [spread([span(' '), span(title, { ...BOLD, link: root })], [count], columns)] };
  }
  const total = found && plural(found.entries.length, NOUNS[kind]).replace(' ', found.isComplete ? ' ' : '+ ');
  const input = withPrompt('›', search.field.draw(columns - 15, 1, PLACEHOLDERS[kind]), 0);
  const line = spread(input.lines[0] ?? [], [span(`${search.isRunning ? '…' : (total ?? '')} `, DIM)], columns);
  return { lines: [line], cursor: search.isTyping ? input.cursor : undefined };
}

function listBody(browser: Browser, { focus }: Look, { rows, columns }: Size): Line[] {
  const { entries, list, search } = browser;
  if (search.found?.problem) return note(search.found.problem, columns, { fg: COLORS.red });
  if (search.found && !entries.length) return note('Nothing matches. Ignored files are not searched.', columns);
  if (browser.isComplete && !entries.length)
    return note('No files yet. Those that git does not ignore appear here.', columns);
  const [from, to] = list.window(rows);
  return entries.slice(from, to).map((entry, y) => {
    const isSelected = from + y === list.index;
    const bar = isSelected && focus !== 'list' ? span('▌', DIM) : cursorBar(isSelected);
    return [bar, ...drawEntry(entry, isSelected, contextOf(browser, columns))];
  });
}

function previewPane(host: Host, browser: Browser, look: Look, { rows, columns }: Size): Line[] {
  const { current, preview, search } = browser;
  if (!current) return [];
  const head = (facts: string[]): Line => {
    const right = [span(`${facts.join('  ')} `, DIM)];
    const path = span(shownPath(current.path), { ...BOLD, link: absolutePath(browser.root, current.path) });
    return spread([span(' '), ...keepEnd([path], columns - lineWidth(right) - 2)], right, columns);
  };
  if (isFolder(current)) {
    const context = contextOf(browser, Math.min(columns, 50));
    const children = browser.tree.children(current.path, 0, rows);
    return [head([]), ...children.map((entry) => [span(' '), ...drawEntry(entry, false, context)])];
  }
  if (!preview) return [head([])];
  const isMatch = !!current.match;
  const body = preview.draw(
    { rows: rows - 1, columns },
    {
      asSource: look.asSource || isMatch,
      hasCursor: look.focus === 'preview',
      query: isMatch ? (search.found?.query ?? '') : '',
    },
  );
  const hint =
    preview.isMarkdown && !isMatch ? [`${host.keyFor('source')} ${look.asSource ? 'render' : 'source'}`] : [];
  return [head([...hint, ...preview.facts]), ...body];
}

export function drawFiles(host: Host, browser: Browser, look: Look, { rows, columns }: Size): Picture {
  if (browser.problem) return { lines: [[], ...note(browser.problem, columns, { fg: COLORS.red })] };
  const { list, preview } = layoutOf({ rows, columns }, look.focus, browser.search.kind);
  const second = preview ? previewPane(host, browser, look, preview) : [];
  if (!list) return { lines: second };
  const { lines: head, cursor } = listHead(browser, list.columns);
  const listed = [...head, ...listBody(browser, look, { ...list, rows: list.rows - 1 })];
  const first = Array.from({ length: list.rows }, (_, y) => fit(listed[y] ?? [], list.columns));
  if (!preview) return { lines: first, cursor };
  if (preview.y) return { lines: [...first, rule('', columns), ...second], cursor };
  return { lines: first.map((line, y) => [...line, span('│', DIM), ...(second[y] ?? [])]), cursor };
}
