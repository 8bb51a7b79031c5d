import { BoughError } from '../core/errors.ts';
import type { ViewName } from '../core/view-keys.ts';
import { Frame, type Surroundings } from './kit/frame.ts';
import type { Host, View } from './kit/view.ts';
import { autoView } from './views/auto.ts';
import { autoFormView } from './views/auto-form.ts';
import { boardView } from './views/board.ts';
import { editTaskView } from './views/edit-task.ts';
import { historyAt } from './views/history.ts';
import { inboxView } from './views/inbox.ts';
import { newTaskView } from './views/new-task.ts';
import { pickerView } from './views/picker.ts';
import { sidebarView } from './views/sidebar.ts';
import { usageView } from './views/usage.ts';
import { workbench } from './views/workbench.ts';

const VIEWS: Record<ViewName, (host: Host, argument?: string) => View> = {
  picker: pickerView,
  new: (host, project) => newTaskView(host, { project }),
  edit: editTaskView,
  board: boardView,
  sidebar: sidebarView,
  auto: autoView,
  'auto-form': autoFormView,
  inbox: inboxView,
  usage: usageView,
  history: historyAt,
  session: historyAt,
  review: (host, task) => workbench(host, 'review', { task }),
  files: (host, project) => workbench(host, 'files', { project }),
  graph: (host, project) => workbench(host, 'graph', { project }),
  project: (host, project) => workbench(host, 'project', { project }),
};

export const VIEW_NAMES = Object.keys(VIEWS) as ViewName[];

function createView(host: Host, name: string, argument?: string): View {
  if (!Object.hasOwn(VIEWS, name)) throw new BoughError(`There is no view "${name}".`);
  return VIEWS[name as ViewName](host, argument);
}

export function openView(name: string, argument: string | undefined, surroundings: Surroundings): Frame {
  return new Frame(surroundings, createView, name, argument);
}
