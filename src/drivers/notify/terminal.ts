import { randomUUID } from 'node:crypto';
import { BoughError, messageOf } from '../../core/errors.ts';
import { APP_NAME, type Notice, oneLine, tidy } from './notice.ts';
import { writeToTty } from './tty.ts';

/** tmux's `client_tty`, `client_termname` and `client_termtype`. */
export interface TerminalClient {
  tty: string;
  termName: string;
  termType: string;
}

interface Dialect {
  name: string;
  terminals: RegExp;
  encode(notice: Notice): string;
}

const ESC = '\x1b';
const BEL = '\x07';
const ST = `${ESC}\\`;

/** One for each terminal, since most understand several and would show them all. */
const DIALECTS: Dialect[] = [
  { name: 'osc99', terminals: /kitty/i, encode: osc99 },
  { name: 'osc777', terminals: /wezterm|ghostty|^foot/i, encode: osc777 },
  { name: 'osc9', terminals: /iterm/i, encode: osc9 },
  // The terminal behind a multiplexer is unknown; OSC 9 is the one that most understand.
  { name: 'osc9-tmux', terminals: /^tmux/i, encode: (notice) => throughTmux(osc9(notice)) },
  { name: 'osc9-screen', terminals: /^screen/i, encode: (notice) => throughScreen(osc9(notice, BEL)) },
];

/** Rings a client's terminal and, if it can show one, sends it the notice. Returns the name of the route. */
export async function notifyTerminal(notice: Notice, client: TerminalClient): Promise<string> {
  // What the terminal says of itself counts for more than TERM, which people override.
  const dialect = DIALECTS.find(({ terminals }) => terminals.test(client.termType || client.termName));
  const tidied = tidy(notice);
  const sequence = dialect?.encode({ ...tidied, body: oneLine(tidied.body) }) ?? '';
  try {
    await writeToTty(client.tty, sequence + BEL);
  } catch (error) {
    throw new BoughError(`Could not notify the terminal at ${client.tty}: ${messageOf(error)}`);
  }
  return dialect?.name ?? 'bell';
}

function osc99({ title, body, urgent }: Notice): string {
  const id = randomUUID();
  return `${ESC}]99;i=${id}:d=0:u=${urgent ? 2 : 1};${title}${ST}${ESC}]99;i=${id}:p=body;${body}${ST}`;
}

function osc777({ title, body }: Notice): string {
  return `${ESC}]777;notify;${field(title)};${field(body)}${ST}`;
}

function osc9({ title, body }: Notice, terminator: string = ST): string {
  // A leading number would select a command, such as 4 for a progress bar.
  const parts = [/^\d/.test(title) ? APP_NAME : '', title, body];
  return `${ESC}]9;${field(parts.filter(Boolean).join(': '))}${terminator}`;
}

/** A semicolon would end the field and has no escape, so a full-width one stands in. */
function field(text: string): string {
  return text.replaceAll(';', '\uff1b');
}

function throughTmux(sequence: string): string {
  return `${ESC}Ptmux;${sequence.replaceAll(ESC, ESC + ESC)}${ST}`;
}

/** screen passes on only short strings, and ends them at the first ST. */
function throughScreen(sequence: string): string {
  // It also keeps only the low byte of each character, which would turn U+011B into ESC.
  const ascii = sequence
    .normalize('NFD')
    .replace(/\p{Mark}/gu, '')
    .replace(/\P{ASCII}/gu, '?');
  return ascii.replace(/.{1,200}/g, (piece) => `${ESC}P${piece}${ST}`);
}
