import { access, chmod, constants } from 'node:fs/promises';
import { linger } from './linger.ts';
import { notifierCommand } from './node-notifier.ts';
import type { Notice } from './notice.ts';
import { hasPowerShell, powerShellText, runPowerShell } from './powershell.ts';
import type { Route } from './route.ts';

/** Windows shows toasts only from registered applications, so ours go out under PowerShell's id. */
const POWERSHELL_APP_ID = String.raw`{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe`;

export const wslNodeNotifier: Route<Notice> = {
  name: 'node-notifier',
  available: () => true,
  async deliver(notice, env) {
    const { program, args } = notifierCommand('toaster', { title: notice.title, message: notice.body, sound: false });
    // The package ships this program without the execute bit, which WSL needs.
    await access(program, constants.X_OK).catch(() => chmod(program, 0o755));
    await linger(program, args, { env });
  },
};

export const powerShellToast: Route<Notice> = {
  name: 'powershell',
  available: hasPowerShell,
  deliver: (notice, env) =>
    runPowerShell(
      [
        '$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]',
        '$xml = $manager::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02)',
        ...[notice.title, notice.body].map(
          (text, index) =>
            `$null = $xml.GetElementsByTagName('text').Item(${index}).AppendChild($xml.CreateTextNode(${powerShellText(text)}))`,
        ),
        `$manager::CreateToastNotifier('${POWERSHELL_APP_ID}').Show([Windows.UI.Notifications.ToastNotification]::new($xml))`,
      ],
      env,
    ),
};
