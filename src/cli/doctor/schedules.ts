import type { Environment } from '../../core/caller.ts';
import { plural } from '../../core/text.ts';
import type { ClientContext } from '../client-operation.ts';
import { countSchedules, LoginService } from '../setup/service.ts';
import { type Finding, ok, warning } from './finding.ts';

export function judgeSchedules(count: number, service: LoginService): Finding[] {
  if (!count) return [];
  const stalls = `after a reboot, ${plural(count, 'schedule')} will not run until you use bough`;
  const setUp = 'Run: bough setup --at-login';
  if (!service.hasManager())
    return [warning('schedules', `${stalls}, and systemd is not running`, 'Have your login run: bough daemon start')];
  if (!service.isEnabled())
    return [warning('schedules', stalls, service.isUsersOwn() ? `Enable ${service.name}.` : setUp)];
  if (!service.isUsersOwn() && !service.startsThisHome())
    return [warning('schedules', `${service.name} starts the daemon of another bough home`, setUp)];
  return [ok('schedules', `${service.name} starts the daemon at login`)];
}

export async function checkSchedules(context: ClientContext, env: Environment): Promise<Finding[]> {
  return judgeSchedules(await countSchedules(context), new LoginService(env));
}
