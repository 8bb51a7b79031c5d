import { cpus, loadavg, type } from 'node:os';
import { outputOf } from '../../support/processes.ts';
import type { Row } from './measure.ts';

export const TABLE_HEAD = '| What | Measured | Reference | Ratio | Target | Result |\n|---|---|---|---|---|---|';

function figure(value: number): string {
  return String(value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

export function tableRow({ what, value, unit = 'ms', reference, target }: Row): string {
  const judged = reference ? value / reference.value : value;
  const cells = [
    what,
    `${figure(value)} ${unit}`,
    reference ? `${reference.name}: ${figure(reference.value)} ${unit}` : '',
    reference ? `${judged.toFixed(2)}×` : '',
    target === undefined ? '' : `≤ ${target}${reference ? '×' : ` ${unit}`}`,
    target === undefined ? '' : judged <= target ? 'met' : '**missed**',
  ];
  return `| ${cells.join(' | ')} |`;
}

export async function describeMachine(): Promise<string> {
  const versionOf = (program: string, flag: string): Promise<string> => outputOf(program, [flag], { env: process.env });
  const tools = [`Node ${process.versions.node}`, await versionOf('tmux', '-V'), await versionOf('git', '--version')];
  const hardware = `${type()}, ${cpus().length} × ${cpus()[0]?.model.trim()}, load ${loadavg()[0]?.toFixed(1)}`;
  return `${hardware}; ${tools.join(', ')}. Times are medians. N is \`node -e 0\` with an empty environment.`;
}
