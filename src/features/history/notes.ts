import type { IndexedSession } from '../../core/history.ts';
import type { Call } from '../../core/operation.ts';
import type { Note } from '../../core/sessions.ts';
import { excerpt } from '../../core/text.ts';
import type { App } from '../app.ts';
import { editTask } from '../tasks/edit.ts';
import type { Task } from '../tasks/task.ts';

export type SessionFacts = Omit<IndexedSession, 'file'>;

/** A note keeps what was known of its session, so that it can be listed once the transcript is gone. */
export interface SessionNote extends Note {
  session: SessionFacts;
}

export const NO_NOTE: Note = { name: null, status: null, text: '' };

function amended(note: Note = NO_NOTE, changes: Partial<Note>): Note {
  const { name = note.name, status = note.status, text = note.text } = changes;
  return { name: excerpt(name ?? '', 200) || null, status, text: text.trim() ? text : '' };
}

export function noteSession(app: App, session: SessionFacts, changes: Partial<Note>): Note {
  const note = amended(app.sessionNotes.get(session.id), changes);
  if (note.name || note.status || note.text) app.sessionNotes.set(session.id, { ...note, session });
  else app.sessionNotes.delete(session.id);
  app.changed.emit();
  return note;
}

/** A task's display name is its title. */
export function noteOfTask(app: App, task: Task): Note {
  return { ...(app.taskNotes.get(task.id) ?? NO_NOTE), name: task.title };
}

export async function noteTask(app: App, task: Task, changes: Partial<Note>, call: Call): Promise<Note> {
  if (typeof changes.name === 'string') await editTask(app, task, { title: changes.name }, call);
  app.taskNotes.set(task.id, amended(app.taskNotes.get(task.id), { ...changes, name: null }));
  app.changed.emit();
  return noteOfTask(app, task);
}
