import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import { parseConfig } from '../../core/config/parse.ts';
import { type ProjectConfig, projectSchema, type UserConfig, userSchema } from '../../core/config/schema.ts';
import { BoughError, messageOf } from '../../core/errors.ts';
import { abbreviateHome } from '../../core/paths.ts';
import type { Values } from '../../drivers/db/values.ts';
import { readIfExists } from '../../drivers/files.ts';
import { checkoutOf, type Project } from '../projects/project.ts';
import { splitByTrust } from './trust.ts';

const PROJECT_FILES = ['.bough.yaml', '.bough.local.yaml'];

interface Loaded {
  stamp: string;
  config: unknown;
  problem: string | null;
}

export interface ProjectSettings {
  /** The user's config with the repository's laid over it, less what awaits trust. */
  config: ProjectConfig;
  /** What the repository asks for that runs or loosens something, as `name: value` lines. */
  sensitive: string[];
  /** Changes whenever `sensitive` does. */
  digest: string;
  isTrusted: boolean;
}

/** Config files, read again whenever they have changed. A broken one leaves its last good text in force. */
export class Settings {
  private readonly loaded = new Map<string, Loaded>();
  private readonly userFile: string;
  private readonly lastGood: Values<string>;

  constructor(userFile: string, lastGood: Values<string>) {
    this.userFile = userFile;
    this.lastGood = lastGood;
  }

  user(): UserConfig {
    return this.load(this.userFile, userSchema).config;
  }

  project(project: Project): ProjectSettings {
    const repository = overlay(projectFiles(project).map((file) => this.load(file, projectSchema).config));
    const { harmless, sensitive } = splitByTrust(repository, checkoutOf(project));
    const digest = createHash('sha256').update(JSON.stringify(sensitive)).digest('hex');
    const isTrusted = !sensitive.length || project.trusted === digest;
    return { config: overlay([this.user(), isTrusted ? repository : harmless]), sensitive, digest, isTrusted };
  }

  /** Each mistake in the user's config and these projects', with its file and line. */
  problems(projects: Project[]): string[] {
    const files = projects.flatMap(projectFiles).map((file) => this.load(file, projectSchema));
    return [this.load(this.userFile, userSchema), ...files].flatMap(({ problem }) => problem ?? []);
  }

  private load<Schema extends z.ZodType>(file: string, schema: Schema): Loaded & { config: z.output<Schema> } {
    const stamp = stampOf(file);
    if (this.loaded.get(file)?.stamp !== stamp) this.loaded.set(file, { stamp, ...this.read(file, schema) });
    return this.loaded.get(file) as Loaded & { config: z.output<Schema> };
  }

  private read(file: string, schema: z.ZodType): Omit<Loaded, 'stamp'> {
    const name = abbreviateHome(file);
    const lastGood = this.lastGood.get(file) ?? '';
    let text: string;
    let config: unknown;
    try {
      text = readIfExists(file) ?? '';
      config = parseConfig(text, name, schema);
    } catch (error) {
      const problem = error instanceof BoughError ? error.message : `${name}: ${messageOf(error)}`;
      return { config: parseOrDefaults(lastGood, name, schema), problem };
    }
    try {
      if (text !== lastGood) this.lastGood.set(file, text);
    } catch {
      // A full disk is no mistake in the file, which is in force all the same.
    }
    return { config, problem: null };
  }
}

/** What an earlier version of bough accepted, this one may not. */
function parseOrDefaults(text: string, name: string, schema: z.ZodType): unknown {
  try {
    return parseConfig(text, name, schema);
  } catch {
    return parseConfig('', name, schema);
  }
}

function projectFiles(project: Project): string[] {
  return PROJECT_FILES.map((name) => join(checkoutOf(project), name));
}

function stampOf(file: string): string {
  try {
    const stat = statSync(file, { throwIfNoEntry: false });
    return stat ? `${stat.ino} ${stat.size} ${stat.ctimeMs}` : 'missing';
  } catch (error) {
    return messageOf(error);
  }
}

/** Later configs win, setting by setting. */
function overlay(configs: ProjectConfig[]): ProjectConfig {
  const sections = ['defaults', 'worktrees', 'services', 'landing', 'prompts'] as const;
  const merged = sections.map((name) => [name, Object.assign({}, ...configs.map((config) => config[name]))]);
  return Object.assign({}, ...configs, Object.fromEntries(merged));
}
