import { z } from 'zod';
import { operation } from '../app.ts';
import { fields } from '../fields.ts';
import { openEditor } from './editor.ts';

export const fileOperations = {
  'editor open': operation({
    summary: "Open a file in the user's editor: at a line, or else until it is closed",
    input: z.object({ file: fields.name('The file', 'path').startsWith('/'), line: z.int().min(1).optional() }),
    callers: 'person',
    hidden: true,
    run: (app, { file, line }, { caller }) => openEditor(app, caller, file, line),
  }),
};
