import { operation } from '../app.ts';
import { projectSheet } from './format.ts';
import { placeInput, resolvePlace } from './place.ts';
import { readProjectState } from './state.ts';

export const overviewOperations = {
  'project show': operation({
    summary: "Show a project's checkout and its tasks, with how far each is from its base and its upstream",
    input: placeInput,
    positionals: ['project'],
    callers: 'person',
    readOnly: true,
    run: async (app, place, { caller }) => readProjectState(app, await resolvePlace(app, place, caller), caller),
    text: projectSheet,
  }),
};
