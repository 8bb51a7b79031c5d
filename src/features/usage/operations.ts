import { z } from 'zod';
import { GROUPINGS } from '../../core/usage.ts';
import { operation } from '../app.ts';
import { fields } from '../fields.ts';
import { findRepository } from '../projects/project.ts';
import { formatUsage } from './format.ts';
import { usageReport } from './report.ts';

export const usageOperations = {
  usage: operation({
    summary: "Show Claude Code's tokens and cost by day, project, task or model, and how full its limits are",
    input: z.object({
      by: z.enum(GROUPINGS).default('day').describe('What each row is; the JSON has all four'),
      days: z.int().min(1).max(36_500).optional().describe('Only this many days, counting today').meta({ value: 'n' }),
      project: fields.project.describe("Only this project's, by name or path").optional(),
    }),
    callers: 'person',
    readOnly: true,
    async run(app, { by, days, project }, call) {
      const repo = project && (await findRepository(app, project, call.caller));
      return { ...(await usageReport(app, { days, repo }, call)), by };
    },
    text: formatUsage,
  }),
};
