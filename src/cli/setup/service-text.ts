/** How a service manager starts the daemon. */
export interface Launch {
  /** A shell script that is the `bough` command. */
  script: string;
  env: Record<string, string>;
}

/** In a comment of each file, so that one of the user's own is never taken for it. */
export const SERVICE_MARK = 'Written by bough setup';
export const LAUNCHD_LABEL = 'local.bough';

function systemdWord(text: string): string {
  const escaped = text.replace(/[\\"]/g, '\\$&').replaceAll('%', '%%');
  return `"${escaped.replace(/[\x00-\x1f\x7f]/g, (control) => `\\x${Buffer.from(control).toString('hex')}`)}"`;
}

export function systemdCommand(script: string): string {
  return `ExecStart=/bin/sh ${systemdWord(script).replaceAll('$', () => '$$')} daemon start`;
}

/** The daemon detaches, and may start tmux. `KillMode` keeps the end of the unit from ending the agents. */
export function systemdUnit({ script, env }: Launch): string[] {
  return [
    `# ${SERVICE_MARK}`,
    '[Unit]',
    "Description=Start bough's daemon, for its schedules",
    '[Service]',
    'Type=oneshot',
    'RemainAfterExit=yes',
    'KillMode=process',
    ...Object.entries(env).map(([name, value]) => `Environment=${systemdWord(`${name}=${value}`)}`),
    systemdCommand(script),
    '[Install]',
    'WantedBy=default.target',
  ];
}

function plistString(text: string): string {
  return `<string>${text.replace(/[&<>\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;
}

export function launchdCommand(script: string): string {
  return `  <array>${['/bin/sh', script, 'daemon', 'start'].map(plistString).join('')}</array>`;
}

export function launchdAgent({ script, env }: Launch): string[] {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">',
    `<!-- ${SERVICE_MARK} -->`,
    '<plist version="1.0"><dict>',
    `  <key>Label</key>${plistString(LAUNCHD_LABEL)}`,
    '  <key>ProgramArguments</key>',
    launchdCommand(script),
    '  <key>EnvironmentVariables</key><dict>',
    ...Object.entries(env).map(([name, value]) => `    <key>${name}</key>${plistString(value)}`),
    '  </dict>',
    '  <key>RunAtLoad</key><true/>',
    '  <key>AbandonProcessGroup</key><true/>',
    // Or launchd throttles it, and with it the agents that it starts.
    '  <key>ProcessType</key><string>Interactive</string>',
    '</dict></plist>',
  ];
}
