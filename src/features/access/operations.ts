import { z } from 'zod';
import { operation } from '../app.ts';
import { isOrchestratorOn } from './admission.ts';

export const accessOperations = {
  orchestrator: operation({
    summary: 'Let an agent outside bough drive all projects through bough mcp, or cut it off',
    input: z.object({
      state: z.enum(['on', 'off']).optional().describe('Says which it is if omitted').meta({ value: 'state' }),
    }),
    positionals: ['state'],
    callers: 'person',
    run(app, { state }) {
      if (state === 'on') app.grants.set('orchestrator', true);
      if (state === 'off') app.durably(() => app.grants.delete('orchestrator'));
      app.changed.emit();
      return { on: isOrchestratorOn(app) };
    },
    text: ({ on }) =>
      on
        ? 'On: any MCP client that runs "bough mcp" can drive your tasks. End it with: bough orchestrator off'
        : "Off: only tasks' own agents can use bough's tools.",
  }),
};
