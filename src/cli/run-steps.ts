import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import type { Setup } from '../core/model.ts';
import { isScriptFile, type StepsJob } from '../core/steps.ts';

// A program of its own, in a task's pane or under the daemon: `run-steps <job file>`.
const load = createRequire(import.meta.url);
const { $ } = load('zx/core') as typeof import('zx/core');
const job: StepsJob = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8'));

function show(text: string | Buffer): void {
  process.stdout.write(text);
  appendFileSync(job.log, text);
}

async function report(setup: Setup): Promise<void> {
  if (job.report) await $({ input: JSON.stringify(setup), nothrow: true })`${job.report}`;
}

/** What went wrong, or null. */
async function runStep(step: string): Promise<string | null> {
  // Scripts such as nvm's do not survive zx's usual `set -u`.
  const shell = $({ prefix: 'set -eo pipefail; ', nothrow: true, quiet: true, stdio: ['inherit', 'pipe', 'pipe'] });
  const running = isScriptFile(step)
    ? shell`${process.execPath} ${load.resolve('zx/cli')} ${resolve(job.project, step)}`
    : shell`eval ${step}`;
  running.stdout.on('data', show);
  running.stderr.on('data', show);
  const { exitCode, signal } = await running;
  return exitCode === 0 ? null : signal ? `was ended by ${signal}` : `exited with code ${exitCode}`;
}

async function runSteps(): Promise<number> {
  writeFileSync(job.log, '', { mode: 0o600 });
  // Ctrl-C is for the step, whose failure is then reported.
  process.on('SIGINT', () => {});
  for (const step of job.steps) {
    await report({ state: 'running', detail: step });
    show(`$ ${step}\n`);
    const failure = await runStep(step);
    if (!failure) continue;
    show(`${step} ${failure}\n`);
    await report({ state: 'failed', detail: `${step} ${failure}` });
    return 1;
  }
  await report({ state: 'done', detail: '' });
  return 0;
}

runSteps().then((code) => {
  process.exitCode = code;
});
