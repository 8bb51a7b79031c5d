import { PERMISSION_MODES } from '../../core/model.ts';
import type { Result } from '../../features/operations.ts';
import { Option } from '../kit/option.ts';

type Name = 'project' | 'base' | 'agent' | 'model' | 'mode';

/** Where and how an agent starts, as every form that starts one asks it. */
export function startOptions<Choices extends Result<'new choices'>>(): Record<Name, Option<Choices>> {
  const Field = Option<Choices>;
  return {
    project: new Field(
      'Project',
      ({ projects }) => projects,
      ({ project }) => project ?? 'the path of a repository',
    ),
    base: new Field(
      'Base',
      ({ branches }) => branches,
      ({ defaults }) => defaults.base,
    ),
    agent: new Field(
      'Agent',
      ({ agents }) => agents,
      ({ defaults }) => defaults.agent,
    ),
    model: new Field(
      'Model',
      ({ models }) => models,
      ({ defaults }) => defaults.model,
    ),
    mode: new Field(
      'Permissions',
      () => PERMISSION_MODES,
      ({ defaults }) => defaults.permissionMode,
    ),
  };
}
