import { stripVTControlCharacters } from 'node:util';

export interface Notice {
  title: string;
  body: string;
  urgent: boolean;
  /** argv to run when it is clicked */
  onClick?: string[];
}

export const APP_NAME = 'bough';

// In code points. At four bytes each, a body still fits one 2,048-byte chunk of OSC 99.
const TITLE_LENGTH = 100;
const BODY_LENGTH = 400;
const SCANNED_LENGTH = 4096;

/** Controls other than newline, halves of surrogate pairs, and what reverses the direction of text. */
const UNPRINTABLE = /(?!\n)[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\u202a-\u202e\u2066-\u2069]/gu;

/** Makes a notice short and printable, with a title of one line that is never empty. */
export function tidy(notice: Notice): Notice {
  return {
    title: oneLine(printable(notice.title, TITLE_LENGTH)) || APP_NAME,
    body: printable(notice.body, BODY_LENGTH),
    urgent: notice.urgent,
    onClick: notice.onClick?.length ? notice.onClick : undefined,
  };
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ');
}

function printable(text: string, length: number): string {
  const plain = stripVTControlCharacters(text.slice(0, SCANNED_LENGTH)).replaceAll('\t', ' ').replace(UNPRINTABLE, '');
  const points = [...plain.trim()];
  return points.length > length ? `${points.slice(0, length - 1).join('')}…` : points.join('');
}
