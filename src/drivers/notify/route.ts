import { BoughError, messageOf } from '../../core/errors.ts';
import { type Environment, findProgram } from '../process.ts';

/** One way to reach a person. */
export interface Route<Payload> {
  name: string;
  /** Whether it is worth trying; only delivering tells for sure. */
  available(env: Environment): boolean;
  deliver(payload: Payload, env: Environment): Promise<unknown>;
}

/** How long one route may take before the next gets its turn. */
export const DEADLINE_MS = 5000;

export function onPath(program: string): (env: Environment) => boolean {
  return (env) => findProgram(program, env.PATH) !== null;
}

export function availableRoutes<Payload>(routes: Route<Payload>[], env: Environment): Route<Payload>[] {
  return routes.filter((route) => route.available(env));
}

/** Resolves with the name of the first route that delivers. The error names every cause, or else what to install. */
export async function deliverByFirst<Payload>(
  routes: Route<Payload>[],
  payload: Payload,
  env: Environment,
  wording: { failure: string; install: string },
): Promise<string> {
  const causes: string[] = [];
  for (const route of availableRoutes(routes, env)) {
    try {
      await route.deliver(payload, env);
      return route.name;
    } catch (error) {
      const cause = messageOf(error);
      causes.push(`\n  ${cause.startsWith(route.name) ? cause : `${route.name}: ${cause}`}`);
    }
  }
  throw new BoughError(`${wording.failure}:${causes.join('') || ` install ${wording.install}.`}`);
}
