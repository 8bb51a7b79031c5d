import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { BoughError } from '../../core/errors.ts';
import { describePlan } from '../../core/landing-plan.ts';
import { STRATEGIES } from '../../core/model.ts';
import type { Call } from '../../core/operation.ts';
import { abbreviateHome } from '../../core/paths.ts';
import { excerpt, printable } from '../../core/text.ts';
import { withScratch } from '../../drivers/files.ts';
import { fields } from '../../features/fields.ts';
import { landingFields } from '../../features/landing/input.ts';
import type { LandingReport } from '../../features/landing/operations.ts';
import type { Client, Result } from '../../features/operations.ts';
import { clientOperation } from '../client-operation.ts';
import { request } from '../connection.ts';
import { runOnTerminal, say } from '../console.ts';

type Plan = Result<'landing plan'>;
/** A task that never got into the queue has only a reason. */
type Outcome = Pick<LandingReport, 'id' | 'title' | 'state' | 'detail'> & Partial<LandingReport>;

const CUT = '# Everything from this line down is left out. An empty message lands nothing.';

function listing(plan: Plan): string[] {
  return [`${plan.id}  ${excerpt(plan.title, 60)}`, ...describePlan(plan, 20).map(({ text }) => `  ${text}`)];
}

function editMessage(client: Client, plan: Plan): Promise<string> {
  return withScratch(async (scratch) => {
    const file = join(scratch, 'COMMIT_EDITMSG');
    writeFileSync(file, [plan.message, '', CUT, ...listing(plan).map((line) => `# ${line}`), ''].join('\n'));
    const editor = await client('editor open', { file });
    const message = editor && runOnTerminal(editor) ? '' : readFileSync(file, 'utf8').split(CUT)[0]?.trim();
    if (!message) throw new BoughError('The editor gave no message, so nothing was queued.');
    return message;
  });
}

async function follow(queued: Outcome[], call: Call): Promise<Outcome[]> {
  process.once('SIGINT', () => {
    say('\nThe landing carries on; see bough landing ls, or stop it with bough landing cancel.');
    process.exit(130);
  });
  // Asked again should the daemon be replaced or killed.
  const options = { onNotice: call.notice, isRepeatable: true };
  const input = { tasks: queued.map(({ id }) => id) };
  const reports = (await request(call.caller, 'landing wait', input, options)) as LandingReport[];
  return queued.map(
    (one) => reports.find(({ id }) => id === one.id) ?? { ...one, state: 'cancelled', detail: 'Cancelled' },
  );
}

function describeOutcome({ id, title, state, detail }: Outcome): string {
  return printable(`${id}  ${excerpt(title, 60)}: ${state === 'failed' ? 'Not landed. ' : ''}${detail}`);
}

export const land = clientOperation({
  summary: "Commit, rebase and verify tasks' work, and move their base up to it; nothing is pushed",
  input: z.object({
    tasks: z
      .array(z.string().min(1))
      .default([])
      .describe('Ids, branches or parts of titles; the current task if omitted')
      .meta({ value: 'task' }),
    rebase: fields.flag('Keep its commits, on top of the base; the default, unless landing.strategy says otherwise'),
    squash: fields.flag('Land it as one commit'),
    merge: fields.flag('Land it with a merge commit'),
    ...landingFields,
    edit: fields.flag('Write the message in $EDITOR').meta({ short: 'e' }),
    wait: z.boolean().default(true).describe('Return as soon as they are queued'),
    dryRun: fields.flag('Only say what would land').meta({ short: 'n' }),
  }),
  positionals: ['tasks'],
  callers: 'person',
  async run({ client }, input, call): Promise<Outcome[] | Plan[]> {
    const [strategy, other] = STRATEGIES.filter((name) => input[name]);
    if (other) throw new BoughError(`Pass either --${strategy} or --${other}.`, 'usage');
    if (input.edit && !call.caller.size) throw new BoughError('--edit needs a terminal; pass --message.', 'usage');
    const { message, keep, fix, onto, allow } = input;
    const options = { strategy, message, keep, fix, onto, allow };
    // A name that matches nothing stops them all, before any is queued.
    const named = await Promise.all(
      (input.tasks.length ? input.tasks : [undefined]).map((task) => client('show', { task })),
    );
    const tasks = named.filter(({ id }, index) => named.findIndex((task) => task.id === id) === index);
    if (input.dryRun)
      return Promise.all(tasks.map(({ id }) => client('landing plan', { ...options, task: String(id) })));

    const outcomes = new Map<number, Outcome>();
    const refuse =
      ({ id, title }: Pick<Outcome, 'id' | 'title'>) =>
      (error: Error): undefined =>
        void outcomes.set(id, { id, title, state: 'failed', detail: error.message });
    const requests = [];
    for (const task of tasks) {
      const request = { ...options, task: String(task.id) };
      const plan = await client('landing plan', request).catch(refuse(task));
      if (!plan) continue;
      call.notice(listing(plan).join('\n'));
      requests.push({ plan, request: input.edit ? { ...request, message: await editMessage(client, plan) } : request });
    }
    const queued: Outcome[] = [];
    for (const { plan, request } of requests) {
      const report = await client('landing add', request).catch(refuse(plan));
      if (report) queued.push(report);
    }
    for (const outcome of input.wait ? await follow(queued, call) : queued) outcomes.set(outcome.id, outcome);

    const results = tasks.map(({ id }) => outcomes.get(id) as Outcome);
    const failures = results.filter(({ state }) => state === 'failed' || state === 'cancelled');
    for (const { output, log = '' } of failures)
      if (output) call.notice(`\n${output}\n(all of it: ${abbreviateHome(log)})\n`);
    if (failures.length) process.exitCode = 1;
    // Without --json a failure is a message, and no data.
    for (const failure of failures) call.notice(describeOutcome(failure));
    return results;
  },
  text(results) {
    const lines = results.flatMap((one) =>
      'state' in one ? (['failed', 'cancelled'].includes(one.state) ? [] : [describeOutcome(one)]) : listing(one),
    );
    const hasLanded = results.some((one) => 'state' in one && one.state === 'landed');
    return printable([...lines, ...(hasLanded ? ['bough undo takes the last one back.'] : [])].join('\n'));
  },
});
