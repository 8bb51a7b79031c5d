import { excerpt } from '../../core/text.ts';

/** The title of a task that was made with no word of what it is for. */
export const UNTITLED = 'Untitled';

const TITLE_LENGTH = 60;
const SLUG_LENGTH = 40;

/** The prompt's first sentence, cut at a word. */
export function titleFromPrompt(prompt: string): string {
  const line = prompt.match(/^.*[\p{L}\p{N}].*$/mu)?.[0] ?? prompt;
  const text = excerpt(line.replace(/^\s*(#+|[*>-])\s+/, ''), 200);
  const sentence = /^(.{12,}?[^\s.])[.!](?:\s+\p{Lu}|$)/u.exec(text)?.[1] ?? text;
  const title = excerpt(sentence, TITLE_LENGTH);
  return title === sentence ? title : title.replace(/^(.{30,})[\s,;:]+\S*…$/u, '$1…');
}

/** A name that is safe as a branch and as a directory: letters of any script, digits and dashes. */
export function slugOf(title: string): string {
  const words =
    title
      .slice(0, 400)
      .toLowerCase()
      .normalize('NFKD')
      .replace(/(?<=\p{Script=Latin})\p{M}+|['’]/gu, '')
      .normalize('NFC')
      .match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
  let slug = [...(words[0] ?? 'task')].slice(0, SLUG_LENGTH).join('');
  for (const word of words.slice(1)) {
    if (slug.length + word.length >= SLUG_LENGTH) break;
    slug += `-${word}`;
  }
  // Digits would read as a task id, hex as a commit, and "head" as HEAD on a Mac.
  return /^(\d+|[\da-f]{40}|head)$/.test(slug) ? `task-${slug}` : slug;
}

/** `wanted`, or else the first of `wanted-2`, `wanted-3`... that is free. */
export function firstFree(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let count = 2; isTaken(name); count++) name = `${wanted}-${count}`;
  return name;
}
