import { BoughError } from '../core/errors.ts';
import type { ViewName } from '../core/view-keys.ts';
import { Frame, type Surroundings } from './kit/frame.ts';
import type { Host, View } from './kit/view.ts';
import { filesView } from './views/files.ts';
import { graphView } from './views/graph.ts';
import { newTaskView } from './views/new-task.ts';
import { pickerView } from './views/picker.ts';
import { projectView } from './views/project.ts';
import { sidebarView } from './views/sidebar.ts';

const VIEWS: Record<ViewName, (host: Host, argument?: string) => View> = {
  picker: pickerView,
  new: (host, project) => newTaskView(host, { project }),
  sidebar: sidebarView,
  project: (host, project) => projectView(host, { project }),
  graph: (host, project) => graphView(host, { project }, (commit) => host.flash(commit)),
  files: (host, project) => filesView(host, { project }),
};

export const VIEW_NAMES = Object.keys(VIEWS) as ViewName[];

export function openView(name: string, argument: string | undefined, surroundings: Surroundings): Frame {
  return new Frame(surroundings, (host) => {
    if (!Object.hasOwn(VIEWS, name)) throw new BoughError(`There is no view "${name}".`);
    return VIEWS[name as ViewName](host, argument);
  });
}
