import type { Task } from '../tasks/task.ts';

/** The flags by which the agents that bough knows of skip their permission prompts. */
const BYPASS_FLAG =
  /(^|\s)["']?(--(allow-)?dangerously-[\w-]+|--yolo|--yes-always|--allow-all(-tools)?|--(permission|approval)-mode["']?[=\s]+["']?(bypassPermissions|yolo))["']?(?![\w-])/g;
/** On the command line it would win over the mode that bough gives. */
const MODE_FLAG = /(^|\s)["']?--permission-mode["']?[=\s]+["']?\w+["']?/g;

export function hasBypassFlag(line: string): boolean {
  return line.search(BYPASS_FLAG) >= 0;
}

/** By its mode, by its command line, or by what its agent last reported. */
export function bypassesPermissions({ permissionMode, agent, agentArgs, run }: Task): boolean {
  return [permissionMode, run?.mode].includes('bypassPermissions') || hasBypassFlag([agent, ...agentArgs].join(' '));
}

export function withoutPermissionFlags(line: string): string {
  return line.replace(BYPASS_FLAG, '').replace(MODE_FLAG, '');
}

export function withoutPermissionArgs(args: string[]): string[] {
  const isFlag = (text: string): boolean => !!text && !withoutPermissionFlags(text);
  const startsPair = (at: number): boolean => !!args[at]?.endsWith('-mode') && isFlag(`${args[at]} ${args[at + 1]}`);
  return args.filter((word, at) => !isFlag(word) && !startsPair(at) && !startsPair(at - 1));
}
