import { parseConfig } from '../core/config/parse.ts';
import { type UserConfig, userSchema } from '../core/config/schema.ts';
import { abbreviateHome } from '../core/paths.ts';
import { readIfExists } from '../drivers/files.ts';

/** The user's config, without the daemon. A mistake in it throws. */
export function readUserConfig(file: string): UserConfig {
  return parseConfig(readIfExists(file) ?? '', abbreviateHome(file), userSchema);
}
