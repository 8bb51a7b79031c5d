import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { shellWords } from '../../../src/core/shell.ts';
import type { World } from '../../support/world.ts';

/** A bash that stands in the world's first pane. Starting a program from Node would add milliseconds to every time. */
export class Shell {
  private readonly bash = spawn('bash', ['--norc'], {
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  private readonly answers = createInterface(this.bash.stdout)[Symbol.asyncIterator]();

  private constructor(private readonly outputFile: string) {}

  static async open(world: World): Promise<Shell> {
    const shell = new Shell(join(world.scratch, 'output'));
    const variables = (await world.run('env')).stdout.split('\n');
    await shell.time(`export ${shellWords(...variables)} && cd ${shellWords(world.repo)}`);
    return shell;
  }

  /** Wall time. A command that fails throws, so that no failure passes for speed. */
  async time(command: string): Promise<number> {
    const start = performance.now();
    this.bash.stdin.write(`{ ${command}\n} </dev/null >${shellWords(this.outputFile)} 2>&1; echo $?\n`);
    const { value: code } = await this.answers.next();
    const time = performance.now() - start;
    if (code !== '0') throw new Error(`${command} exited with ${code}: ${await this.output()}`);
    return time;
  }

  /** User and system time of one run, averaged over enough to be well above the clock's step. */
  async cpuTime(command: string, runs: number = 20): Promise<number> {
    await this.time(`TIMEFORMAT='%3U %3S'; time (for ((run = 0; run < ${runs}; run++)); do ${command} || exit; done)`);
    const [user = Number.NaN, system = Number.NaN] = (await this.output()).trim().split(/\s+/).slice(-2).map(Number);
    return ((user + system) * 1000) / runs;
  }

  /** N, the unit of most targets. */
  nodeStart(): Promise<number> {
    return this.time(`(exec -c ${shellWords(process.execPath)} -e 0)`);
  }

  /** What the last command printed. */
  output(): Promise<string> {
    return readFile(this.outputFile, 'utf8');
  }

  close(): void {
    this.bash.kill();
  }
}
