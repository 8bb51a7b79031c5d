import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { MockApi } from './mock-api.ts';
import { openNetwork } from './network.ts';
import { ROOT } from './paths.ts';
import type { Env } from './processes.ts';

const DUMMY_KEY = 'sk-ant-dummy-key-for-the-mock-api';

export interface InstalledClaude {
  api: MockApi;
  env: Env;
  /** A script to install as `claude`. It enters the private network itself, so whoever starts it, it is offline. */
  launcher: string;
  stop(): Promise<void>;
}

/** Sets up the project's own Claude Code as if it had been run before, with a mock in place of the API. */
export async function installClaude(
  { scratch, home, repo }: { scratch: string; home: string; repo: string },
  trusted: boolean,
): Promise<InstalledClaude> {
  const firstRun = {
    hasCompletedOnboarding: true,
    hasSeenAutoDefaultNudge: true,
    customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)], rejected: [] },
    projects: trusted ? { [repo]: { hasTrustDialogAccepted: true } } : {},
  };
  await writeFile(join(home, '.claude.json'), JSON.stringify(firstRun));
  // The default, auto mode, relies on a safety check that only the real API can do.
  await mkdir(join(home, '.claude'));
  await writeFile(join(home, '.claude/settings.json'), JSON.stringify({ permissions: { defaultMode: 'default' } }));

  const socket = join(scratch, 'api');
  const network = await openNetwork(socket);
  const api = new MockApi();
  await api.listen(socket);
  return {
    api,
    env: {
      ANTHROPIC_API_KEY: DUMMY_KEY,
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${network.port}`,
      CLAUDE_CODE_MAX_RETRIES: '0',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
    },
    launcher: `exec ${quote([...network.enter, join(ROOT, 'node_modules/.bin/claude')])} "$@"`,
    async stop(): Promise<void> {
      await network.close();
      await api.close();
    },
  };
}
