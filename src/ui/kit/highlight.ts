import { createRequire } from 'node:module';
import { createContext, Script } from 'node:vm';
import type { HLJSApi } from 'highlight.js';
import { hasCode } from '../../core/errors.ts';
import { BOLD, COLORS, DIM, type Line, type Style } from '../../core/styled.ts';
import { EMBEDDED, languageOf } from './languages.ts';

/** A longer line is generated, and some grammars take quadratic time over one. */
const MAX_LINE_LENGTH = 400;
const MAX_RUN_LENGTH = 16_000;
/** The backstop for a grammar that backtracks. Its file then goes without colour for a while. */
const DEADLINE_MS = 50;
const MAX_TRIES = 3;
const REST_MS = 30_000;
const CACHED_RUNS = 64;

const SCOPES: [scopes: string, style: Style][] = [
  ['comment quote', DIM],
  ['keyword doctag template-tag', { fg: COLORS.magenta }],
  ['string regexp code addition', { fg: COLORS.green }],
  ['number literal symbol bullet', { fg: COLORS.yellow }],
  ['title name selector-tag selector-id selector-class link', { fg: COLORS.blue }],
  ['type built_in attr attribute meta variable template-variable selector-pseudo', { fg: COLORS.cyan }],
  ['deletion', { fg: COLORS.red }],
  ['section', { fg: COLORS.blue, bold: true }],
  ['strong', BOLD],
  ['subst', {}],
];
const STYLES = new Map(SCOPES.flatMap(([scopes, style]) => scopes.split(' ').map((scope) => [scope, style])));
const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#x27;': "'" };

/** Out of the bundler's sight, so that nothing is read before it is needed. */
const load = createRequire(import.meta.url);
const recent = new Map<string, Line[]>();
const resting = new Set<string>();
let watchdog: { script: Script; context: { job?: () => string } } | undefined;

function engineFor(language: string): HLJSApi {
  const engine: HLJSApi = load('highlight.js/lib/core');
  if (engine.getLanguage(language)) return engine;
  engine.registerLanguage(language, load(`highlight.js/lib/languages/${language}`));
  // This compiles the grammar, which the deadline must not leave half done.
  engine.highlight('a = b("c");', { language });
  for (const inner of EMBEDDED[language] ?? []) engineFor(inner);
  return engine;
}

/** Only `vm` can stop a regular expression that is under way. */
function withinDeadline(job: () => string, timeout: number): string | null {
  watchdog ??= { script: new Script('job()'), context: createContext() };
  watchdog.context.job = job;
  try {
    return watchdog.script.runInContext(watchdog.context, { timeout });
  } catch (error) {
    if (hasCode(error, 'ERR_SCRIPT_EXECUTION_TIMEOUT')) return null;
    throw error;
  }
}

/** A busy machine can miss a deadline too, so a job is given up only when it has also had the processor's time. */
function markUp(job: () => string): string | null {
  const start = process.cpuUsage();
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const html = withinDeadline(job, DEADLINE_MS * 2 ** tries);
    if (html !== null || process.cpuUsage(start).user / 1000 > DEADLINE_MS * 1.5) return html;
  }
  return null;
}

function linesOf(html: string): Line[] {
  const open: (Style | undefined)[] = [];
  return html.split('\n').map((row) => {
    const line: Line = [];
    for (const [token, scope] of row.matchAll(/<span class="(?:hljs-)?([^" ]*)[^>]*>|<\/span>|[^<]+/g)) {
      if (scope !== undefined) open.push(STYLES.get(scope) ?? (scope.startsWith('language-') ? {} : open.at(-1)));
      else if (token === '</span>') open.pop();
      else line.push({ text: token.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity), style: open.at(-1) });
    }
    return line;
  });
}

/** A run that starts amid a block comment would have its prose read as code. */
function leadIn(language: string, lines: string[]): string[] {
  return language !== 'markdown' && /^ +\*( [^{]*$|\/|$)/.test(lines[0] ?? '') ? ['/*'] : [];
}

function colored(path: string, language: string, lines: string[]): Line[] {
  const lead = leadIn(language, lines);
  const source = [...lead, ...lines].join('\n').slice(0, MAX_RUN_LENGTH);
  const key = `${language}\n${source}`;
  let result = recent.get(key);
  if (!result) {
    if (resting.has(path)) return [];
    const engine = engineFor(language);
    const html = markUp(() => engine.highlight(source, { language, ignoreIllegals: true }).value);
    if (html === null) {
      resting.add(path);
      setTimeout(() => resting.delete(path), REST_MS).unref();
      return [];
    }
    result = linesOf(html).slice(lead.length);
  }
  recent.delete(key);
  recent.set(key, result);
  if (recent.size > CACHED_RUNS) recent.delete(recent.keys().next().value ?? '');
  return result;
}

/** Syntax colours for a screenful of consecutive, displayable lines. Each line's spans add up to exactly that line. */
export function highlight(path: string, lines: string[]): Line[] {
  const language = languageOf(path);
  const short = lines.map((text) => (text.length > MAX_LINE_LENGTH ? '' : text));
  const result = language ? colored(path, language, short) : [];
  return lines.map((text, index) => {
    const line = result[index];
    return line?.map((part) => part.text).join('') === text ? [...line] : [{ text }];
  });
}
