import { createRequire } from 'node:module';
import type { MarkdownIt, Token } from 'markdown-it';
import { BOLD, COLORS, DIM, fit, type Line, lineWidth, type Span, type Style, span } from '../../core/styled.ts';
import { codeLine } from '../../core/text.ts';
import { highlight } from './highlight.ts';
import { type TableCell, tableLines } from './markdown-table.ts';
import { wrapLine } from './wrap-line.ts';

export interface MarkdownRow {
  line: Line;
  /** The line of the text, from 0, where its paragraph or row starts. */
  source: number;
}

/** A block with the blocks in it. */
interface Node {
  token: Token;
  children: Node[];
}

const HEADINGS: Record<string, Style> = {
  h1: { bold: true, underline: true, fg: COLORS.magenta },
  h2: { bold: true, fg: COLORS.blue },
};
/** Views have neither italics nor a line through. */
const EMPHASIS: Record<string, Style> = { strong: BOLD, em: { underline: true }, s: DIM };
const WEB_ADDRESS = /^(https?:\/\/|mailto:)/i;
const FRONT_MATTER = /^---\r?\n(?=[\w-]+:)[\s\S]*?\n---(?=\r?\n|$)/;
/** Beyond this many lines of code, colours would hold up the frame. */
const COLORED_LINES = 400;

let parser: MarkdownIt | undefined;

function parse(text: string): Node[] {
  // Out of the bundler's sight, so that it is not read before it is needed.
  parser ??= createRequire(import.meta.url)('markdown-it')({ html: true, linkify: true, maxNesting: 40 }) as MarkdownIt;
  const fenced = text.replace(FRONT_MATTER, (matter) => `~~~~yaml${matter.slice(3, -3)}~~~~`);
  const open: Node[][] = [[]];
  for (const token of parser.parse(fenced, {})) {
    const node: Node = { token, children: [] };
    if (token.nesting === -1) open.pop();
    else open.at(-1)?.push(node);
    if (token.nesting === 1) open.push(node.children);
  }
  return open[0] ?? [];
}

/** One line, or more where the text has hard breaks. */
function inline({ children }: Node, base: Style = {}): Line[] {
  const lines: Line[] = [[]];
  const styles = [base];
  const add = (text: string, style?: Style): unknown => lines.at(-1)?.push(span(text, { ...styles.at(-1), ...style }));
  for (const token of children[0]?.token.children ?? []) {
    const href = String(token.attrGet('href') ?? '');
    const link = { fg: COLORS.blue, underline: true, link: WEB_ADDRESS.test(href) ? href : undefined };
    if (token.nesting === 1) styles.push({ ...styles.at(-1), ...(token.tag === 'a' ? link : EMPHASIS[token.tag]) });
    else if (token.nesting === -1) {
      const address = styles.pop()?.link;
      // Not every terminal has links, and a link's words may not say where it goes.
      if (token.tag === 'a' && address && token.info !== 'auto') add(` (${address})`, DIM);
    } else if (token.type === 'hardbreak' || /^<br\s*\/?>$/i.test(token.type === 'html_inline' ? token.content : ''))
      lines.push([]);
    else if (token.type === 'softbreak') add(' ');
    else if (token.type === 'code_inline') add(codeLine(token.content), { fg: COLORS.cyan });
    else if (token.type === 'image') add(`[${token.content || 'image'}]`, DIM);
    else add(token.content, token.type === 'html_inline' ? DIM : undefined);
  }
  return lines;
}

function indented(rows: MarkdownRow[], first: Span, rest: Span = first): MarkdownRow[] {
  return rows.map(({ line, source }, y) => ({ line: [y ? rest : first, ...line], source }));
}

function sourceOf({ token }: Node): number {
  return token.map?.[0] ?? 0;
}

function rowsOf(lines: Line[], source: number): MarkdownRow[] {
  return lines.map((line) => ({ line, source }));
}

class Renderer {
  private coloredLines = 0;

  blocks(nodes: Node[], width: number): MarkdownRow[] {
    return nodes.flatMap((node, index) => {
      // The paragraphs of a tight list are hidden, and have no space after them.
      const gap = index && !nodes[index - 1]?.token.hidden ? [[]] : [];
      return [...rowsOf(gap, sourceOf(node)), ...this.block(node, Math.max(2, width))];
    });
  }

  private block(node: Node, width: number): MarkdownRow[] {
    const { token } = node;
    const wrapped = (lines: Line[]): MarkdownRow[] =>
      rowsOf(
        lines.flatMap((line) => wrapLine(line, width)),
        sourceOf(node),
      );
    switch (token.type) {
      case 'heading_open':
        return wrapped(inline(node, HEADINGS[token.tag] ?? BOLD));
      case 'blockquote_open':
        return indented(this.blocks(node.children, width - 2), span('│ ', DIM));
      case 'bullet_list_open':
      case 'ordered_list_open':
        return this.list(node, width);
      case 'fence':
      case 'code_block':
        return indented(this.code(node, width - 2), span('  '));
      case 'html_block':
        return wrapped(
          token.content
            .trimEnd()
            .split('\n')
            .map((text) => [span(text, DIM)]),
        );
      case 'hr':
        return wrapped([[span('─'.repeat(width), DIM)]]);
      case 'table_open':
        return this.table(node, width);
      default:
        return wrapped(inline(node));
    }
  }

  private list({ token, children }: Node, width: number): MarkdownRow[] {
    const start = Number(token.attrGet('start') ?? 1);
    const digits = String(start + children.length - 1).length;
    return children.flatMap((item, index) => {
      const marker = token.tag === 'ol' ? `${String(start + index).padStart(digits)}. ` : '• ';
      const body = this.blocks(item.children, width - marker.length);
      const rows = body.length ? body : rowsOf([[]], sourceOf(item));
      const isLoose = item.children.some((child) => child.token.type === 'paragraph_open' && !child.token.hidden);
      return [
        ...rowsOf(index && isLoose ? [[]] : [], sourceOf(item)),
        ...indented(rows, span(marker, { fg: COLORS.yellow }), span(' '.repeat(marker.length))),
      ];
    });
  }

  private code(node: Node, width: number): MarkdownRow[] {
    const { content, info, type } = node.token;
    const lines = content.replace(/\n$/, '').split('\n').map(codeLine);
    const language = this.coloredLines < COLORED_LINES ? (info.trim().split(/[\s,{]/)[0] ?? '') : '';
    this.coloredLines += lines.length;
    const first = sourceOf(node) + (type === 'fence' ? 1 : 0);
    return highlight(language, lines).flatMap((line, y) => rowsOf(wrapLine(line, width, 'anywhere'), first + y));
  }

  private table({ children }: Node, width: number): MarkdownRow[] {
    const rows = children.flatMap((section) => section.children);
    const cellOf = (cell: Node): TableCell => ({
      line: inline(cell, cell.token.tag === 'th' ? BOLD : {}).flatMap((line, y) => (y ? [span(' '), ...line] : line)),
      align: String(cell.token.attrGet('style') ?? '').replace('text-align:', ''),
    });
    const lines = tableLines(
      rows.map((row) => row.children.map(cellOf)),
      width,
    );
    return rows.flatMap((row, y) => rowsOf(lines[y] ?? [], sourceOf(row)));
  }
}

/** Like `renderMarkdown`, with where in the text each line came from. */
export function markdownRows(text: string, columns: number): MarkdownRow[] {
  return new Renderer()
    .blocks(parse(text), columns)
    .map(({ line, source }) => ({ line: lineWidth(line) > columns ? fit(line, columns) : line, source }));
}

/** Markdown as lines of at most `columns` cells. Its time grows with the text, so keep the result between frames. */
export function renderMarkdown(text: string, columns: number): Line[] {
  return markdownRows(text, columns).map(({ line }) => line);
}
