import { relative } from 'node:path';
import { z } from 'zod';
import { PERMISSION_MODES } from '../../../core/model.ts';
import { isInside } from '../../../core/paths.ts';
import { excerpt } from '../../../core/text.ts';
import type { RateLimit } from '../../../core/usage.ts';
import type { AgentEvent } from '../agent.ts';

const LABEL_LENGTH = 200;

const text = z.string().optional().catch(undefined);

/** Only the name and session are required: versions differ in the rest. */
const hookSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  transcript_path: text,
  cwd: text,
  agent_id: text,
  prompt_id: text,
  permission_mode: z.enum(PERMISSION_MODES).optional().catch(undefined),
  source: text,
  reason: text,
  prompt: text,
  message: text,
  error: text,
  notification_type: text,
  last_assistant_message: text,
  tool_name: text,
  tool_use_id: text,
  tool_input: z.record(z.string(), z.unknown()).optional().catch(undefined),
  background_tasks: z
    .array(z.object({ id: z.string(), type: z.string() }))
    .optional()
    .catch(undefined),
  session_crons: z.array(z.unknown()).optional().catch(undefined),
});

type Hook = z.output<typeof hookSchema>;

const questionsSchema = z.array(z.object({ question: z.string() })).catch([]);

/** Throws on a malformed payload; null for an event that says nothing about status. */
export function parseHook(payload: unknown): AgentEvent | null {
  const hook = hookSchema.parse(payload);
  const base = {
    sessionId: hook.session_id,
    transcript: hook.transcript_path,
    subagent: hook.agent_id,
    mode: hook.permission_mode,
  };
  const tool = (): { id: string; label: string } => ({ id: hook.tool_use_id ?? '', label: toolLabel(hook, ' ') });
  switch (hook.hook_event_name) {
    case 'SessionStart': {
      const source = (['resume', 'clear', 'compact', 'fork'] as const).find((known) => known === hook.source);
      return { ...base, type: 'session-start', source: source ?? 'startup' };
    }
    case 'SessionEnd':
      return { ...base, type: 'session-end', isFinal: hook.reason !== 'clear' && hook.reason !== 'resume' };
    case 'UserPromptSubmit':
      return { ...base, type: 'prompt', text: hook.prompt ?? '', turn: hook.prompt_id };
    case 'PreToolUse':
      return {
        ...base,
        type: 'tool-start',
        ...tool(),
        turn: hook.prompt_id,
        opensDialog: askOf(hook).kind !== 'permission',
      };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return { ...base, type: 'tool-end', ...tool(), input: hook.tool_input };
    case 'PostToolBatch':
      return { ...base, type: 'tools-settled' };
    case 'PermissionRequest':
      return { ...base, type: 'ask', ...askOf(hook), label: tool().label };
    case 'Elicitation':
      return { ...base, type: 'ask', kind: 'question', question: excerpt(hook.message ?? '', LABEL_LENGTH) };
    case 'ElicitationResult':
      return { ...base, type: 'answered' };
    case 'Stop': {
      const ofType = (type: string): string[] | undefined =>
        hook.background_tasks?.filter((task) => task.type === type).map((task) => task.id);
      return {
        ...base,
        type: 'turn-end',
        reply: excerpt(hook.last_assistant_message ?? '', LABEL_LENGTH),
        subagents: ofType('subagent'),
        shells: ofType('shell')?.length ?? 0,
        hasSchedule: !!hook.session_crons?.length,
      };
    }
    case 'StopFailure': {
      const reason = hook.last_assistant_message || `API error: ${hook.error ?? 'unknown'}`;
      return {
        ...base,
        type: 'turn-failed',
        reason: excerpt(reason, LABEL_LENGTH),
        isRateLimit: hook.error === 'rate_limit',
      };
    }
    case 'Interrupt':
      return { ...base, type: 'turn-abandoned', byUser: true };
    case 'Notification':
      if (hook.notification_type === 'idle_prompt') return { ...base, type: 'turn-abandoned', byUser: false };
      if (hook.notification_type !== 'permission_prompt') return null;
      return { ...base, type: 'ask', kind: 'permission', question: '' };
    case 'SubagentStart':
      return { ...base, type: 'subagent-start' };
    case 'SubagentStop':
      return { ...base, type: 'subagent-end' };
    case 'PreCompact':
      return { ...base, type: 'compact-start' };
    case 'PostCompact':
      return { ...base, type: 'compact-end' };
    default:
      return null;
  }
}

function askOf(hook: Hook): { kind: 'permission' | 'question' | 'plan'; question: string } {
  if (hook.tool_name === 'ExitPlanMode') return { kind: 'plan', question: 'Approve the plan?' };
  if (hook.tool_name !== 'AskUserQuestion') return { kind: 'permission', question: `Allow ${toolLabel(hook, ': ')}?` };
  const [first] = questionsSchema.parse(hook.tool_input?.questions);
  return { kind: 'question', question: excerpt(first?.question ?? '', LABEL_LENGTH) };
}

/** The input fields that say what a tool works on, the most telling first. */
const SUBJECT_FIELDS = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'skill', 'description'];

export function toolLabel(hook: Pick<Hook, 'tool_name' | 'tool_input' | 'cwd'>, separator: string): string {
  const name = (hook.tool_name ?? 'a tool').replace(/^mcp__(.+?)__/, '$1.');
  const field = SUBJECT_FIELDS.find((candidate) => typeof hook.tool_input?.[candidate] === 'string');
  if (!field) return excerpt(name, LABEL_LENGTH);
  const subject = hook.tool_input?.[field] as string;
  const cwd = hook.cwd ?? '/';
  const isLocalPath = field.endsWith('_path') && subject.startsWith('/') && isInside(subject, cwd);
  return excerpt(name + separator + (isLocalPath ? relative(cwd, subject) : subject), LABEL_LENGTH);
}

const statusLineSchema = z.object({
  session_id: z.string(),
  context_window: z.object({ used_percentage: z.number().nullish() }).nullish(),
  rate_limits: z.record(z.string(), z.object({ used_percentage: z.number(), resets_at: z.number() })).catch({}),
});

export function parseStatusLine(payload: unknown): {
  sessionId: string;
  contextUsed: number | null;
  limitedUntil: number;
  limits: RateLimit[];
} {
  const line = statusLineSchema.parse(payload);
  const limits = Object.entries(line.rate_limits).map(([window, limit]) => ({
    window,
    usedPercent: limit.used_percentage,
    resetsAt: limit.resets_at * 1000,
  }));
  const limitedUntil = Math.max(0, ...limits.map(({ usedPercent, resetsAt }) => (usedPercent >= 100 ? resetsAt : 0)));
  const contextUsed = line.context_window?.used_percentage ?? null;
  return { sessionId: line.session_id, contextUsed, limitedUntil, limits };
}
