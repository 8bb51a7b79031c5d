import { type AgentSummary, isBlocked, type WaitingFor } from '../../core/model.ts';
import type { Status } from './status.ts';

const ASKS: Record<WaitingFor, string> = {
  permission: 'Asks for permission',
  question: 'Asks a question',
  plan: 'Approve the plan?',
  dialog: 'A dialog is open',
  trust: 'Trust this folder?',
};

export function describeStatus(
  status: Status,
): Pick<AgentSummary, 'activity' | 'since' | 'waitingFor' | 'detail' | 'sessionId'> {
  const { activity, since, sessionId } = status;
  const waitingFor = isBlocked(activity) ? waitingForOf(status) : null;
  const detail = waitingFor ? status.ask?.question || ASKS[waitingFor] : detailOf(status);
  return { activity, since, waitingFor, detail, sessionId };
}

function waitingForOf(status: Status): WaitingFor {
  return status.activity === 'needs-trust' ? 'trust' : (status.ask?.kind ?? status.report?.waitingFor ?? 'dialog');
}

function detailOf(status: Status): string {
  switch (status.activity) {
    case 'working':
      return status.isCompacting ? 'Compacting' : (status.tools.at(-1)?.label ?? '');
    case 'error':
      return status.failure ?? '';
    case 'idle':
      return status.wasInterrupted ? 'Interrupted' : status.reply;
    case 'sleeping':
      return status.reply;
    case 'stopped':
      if (status.stopping || status.exitCode === null) return '';
      return status.exitCode ? `Exited with code ${status.exitCode}` : 'Exited';
    default:
      return '';
  }
}
