export function code(text: string): string {
  return text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``;
}

export function codes(texts: readonly unknown[]): string {
  return texts.map((text) => code(String(text))).join(', ');
}

export function block(language: string, ...lines: string[]): string {
  return [`\`\`\`${language}`, ...lines, '```'].join('\n');
}

/** Empty when there are no rows. */
export function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length ? [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n') : '';
}
