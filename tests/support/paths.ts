import { fileURLToPath } from 'node:url';

/** The root of this checkout. */
export const ROOT: string = fileURLToPath(new URL('../..', import.meta.url));
