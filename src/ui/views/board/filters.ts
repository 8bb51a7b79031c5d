import { TAGS } from '../../../core/model.ts';
import { choiceSheet } from '../../kit/palette.ts';
import { withPrompt } from '../../kit/sheets.ts';
import { TextField } from '../../kit/text-field.ts';
import type { Host } from '../../kit/view.ts';
import type { Cards, Filter } from './cards.ts';

/** Choosing what is already in force takes it away. */
export function offerFilters(host: Host, cards: Cards, projects: string[]): void {
  const choice = <Name extends keyof Filter>(name: Name, value: Filter[Name], label: string, hint: string) => {
    const isOn = cards.filter[name] === value;
    const run = (): void => cards.setFilter({ ...cards.filter, [name]: isOn ? undefined : value });
    return { label, hint: isOn ? `${hint} ✓` : hint, name: hint, run };
  };
  const choices = [
    { label: 'Everything', hint: '', run: () => cards.setFilter({}) },
    choice('needsMe', true, 'Needs me', 'state'),
    ...projects.map((project) => choice('project', project, project, 'project')),
    ...TAGS.map((tag) => choice('tag', tag, tag, 'tag')),
  ];
  host.showSheet(choiceSheet(host, 'filter', choices, 'switch'));
}

/** Narrows the board with each key. */
export function offerSearch(host: Host, cards: Cards): void {
  const field = new TextField();
  const search = (query: string): void => cards.setFilter({ ...cards.filter, query: query.trim() || undefined });
  field.text = cards.filter.query ?? '';
  field.onChange = () => search(field.text);
  host.showSheet({
    field,
    draw: ({ columns }) => withPrompt('/', field.draw(columns - 3, 1, 'A title, #id, branch or tag'), 0),
    handle(event) {
      const name = event.type === 'key' ? event.name : event.type;
      if (name === 'down' || name === 'up') cards.list.move(name === 'down' ? 1 : -1);
      if (name === 'escape' || name === 'ctrl-c') search('');
      if (['enter', 'escape', 'ctrl-c', 'click'].includes(name)) host.showSheet(null);
    },
  });
}
