import { z } from 'zod';
import type { Answer, Passage } from '../../../core/requests.ts';
import type { AgentRequest } from '../agent.ts';
import { editPassages, writePassages } from './edits.ts';

const requestSchema = z.object({
  cwd: z.string().catch('/'),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  permission_suggestions: z.unknown().optional(),
});
type Request = z.output<typeof requestSchema>;

const questionsSchema = z
  .array(
    z.object({
      question: z.string(),
      header: z.string().catch(''),
      options: z.array(
        z.object({ label: z.string(), description: z.string().catch(''), preview: z.string().optional() }),
      ),
      multiSelect: z.boolean().catch(false),
    }),
  )
  .min(1);

/** Other suggestions change the permission mode or open up a directory, which is more than not asking again. */
const rulesSchema = z
  .array(
    z.object({
      type: z.literal('addRules'),
      behavior: z.literal('allow'),
      rules: z.array(z.object({ toolName: z.string(), ruleContent: z.string().optional() })).min(1),
    }),
  )
  .catch([]);

const bashSchema = z.looseObject({ command: z.string(), description: z.string().optional() });
const planSchema = z.looseObject({ plan: z.string().min(1), planFilePath: z.string().optional() });
const writeSchema = z.looseObject({ file_path: z.string(), content: z.string() });
const editSchema = z.looseObject({
  file_path: z.string(),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

/** Null for a request that cannot be shown in full, which is left to Claude Code's own dialog. */
export function readRequest(payload: unknown): AgentRequest | null {
  const request = requestSchema.safeParse(payload).data;
  if (!request) return null;
  const { tool_name: tool, tool_input: input } = request;
  const questions = tool === 'AskUserQuestion' ? questionsSchema.safeParse(input.questions).data : [];
  const content = questions?.length ? [] : contentOf(request);
  if (!questions || !content) return null;
  const rules = rulesSchema.parse(request.permission_suggestions).flatMap((suggestion) => suggestion.rules);
  const asksPerson = questions.length > 0 || tool === 'ExitPlanMode';
  const names = rules.map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : toolName));

  const decisionFor = (answer: Answer): object => {
    if (answer.type === 'deny') {
      const message = answer.reason ? `The user denied this, and said: ${answer.reason}` : 'The user denied this.';
      return { behavior: 'deny', message };
    }
    if (answer.type === 'reply') {
      const answers = Object.fromEntries(questions.map(({ question }, index) => [question, answer.replies[index]]));
      return { behavior: 'allow', updatedInput: { ...input, answers } };
    }
    // For a plan, a bare allow is ignored.
    if (asksPerson) return { behavior: 'allow', updatedInput: input };
    // Claude Code would write the rules to a settings file in the repository.
    const standing = { type: 'addRules', behavior: 'allow', rules, destination: 'session' };
    return { behavior: 'allow', ...(answer.always ? { updatedPermissions: [standing] } : {}) };
  };
  return {
    input,
    content,
    questions,
    always: names.length && !asksPerson ? names.join(', ') : null,
    decision: (answer) =>
      JSON.stringify({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: decisionFor(answer) } }),
  };
}

/** Every field of the input is shown, in the form that suits it or else as JSON. */
function contentOf({ tool_name: tool, tool_input: input, cwd }: Request): Passage[] | null {
  if (tool === 'ExitPlanMode') {
    const { plan, planFilePath: _file, ...rest } = planSchema.safeParse(input).data ?? {};
    return plan ? [{ type: 'markdown', text: plan }, ...asJson(rest)] : null;
  }
  const bash = tool === 'Bash' && bashSchema.safeParse(input).data;
  if (bash) {
    const { command, description, ...rest } = bash;
    const note: Passage[] = description ? [{ type: 'note', text: description }] : [];
    return [{ type: 'code', language: 'bash', text: command }, ...asJson(rest), ...note];
  }
  const edit = tool === 'Edit' && editSchema.safeParse(input).data;
  if (edit) {
    const { file_path, old_string, new_string, replace_all = false, ...rest } = edit;
    return [...editPassages(cwd, file_path, old_string, new_string, replace_all), ...asJson(rest)];
  }
  const write = tool === 'Write' && writeSchema.safeParse(input).data;
  if (write) {
    const { file_path, content, ...rest } = write;
    return [...writePassages(cwd, file_path, content), ...asJson(rest)];
  }
  return [{ type: 'text', text: tool }, ...asJson(input)];
}

export function asJson(fields: object): Passage[] {
  return Object.keys(fields).length ? [{ type: 'code', language: 'json', text: JSON.stringify(fields, null, 2) }] : [];
}
