import { expect, test } from 'vitest';
import { parseConfig } from '../../../src/core/config/parse.ts';
import { userSchema } from '../../../src/core/config/schema.ts';

const parse = (text: string) => parseConfig(text, 'config.yaml', userSchema);
const PLAIN = 'defaults:\n  base: develop\nsidebar:\n  width: 40\n';

test.for([
  ['CRLF', PLAIN.replaceAll('\n', '\r\n')],
  ['lone returns', `# Mine\n${PLAIN}`.replaceAll('\n', '\r')],
  ['a byte order mark', `\ufeff${PLAIN}`],
  ['both, before a comment', `\ufeff# Mine\r\n${PLAIN.replaceAll('\n', '\r\n')}`],
  ['no last newline', PLAIN.trimEnd()],
  ['trailing spaces, comments and blank lines', PLAIN.replaceAll('\n', '  # why\n\n')],
  ['document markers', `---\n${PLAIN}...\n`],
  ['a section that is commented out', `${PLAIN}notifications:\n  # desktop: false\n`],
  ['an indented whole', PLAIN.replace(/^/gm, '    ')],
  ['JSON', JSON.stringify({ defaults: { base: 'develop' }, sidebar: { width: 40 } }, null, '\t')],
])('a file with %s reads the same', ([, text]) => {
  expect(parse(text)).toMatchObject({ defaults: { base: 'develop' }, sidebar: { width: 40 } });
  expect(parse(text)).toEqual(parse(PLAIN));
});

test.for(['', '\n\n', '# Nothing yet\n', '\ufeff', '---\n'])('%j gives the defaults', (text) => {
  expect(parse(text)).toEqual(userSchema.parse({}));
});

test.for(['1.10', '2.0', '007', '1e3', '0x1f', '1234567890123456789012', '42'])(
  'a branch named %s keeps its spelling',
  (base) => {
    expect(parse(`defaults: { base: ${base} }`).defaults.base).toBe(base);
  },
);

test('a number is still a number where one is expected', () => {
  const config = parse('defaults: { base: 1.10 }\nsidebar: { width: 40.0 }');
  expect(config).toMatchObject({ defaults: { base: '1.10' }, sidebar: { width: 40 } });
});

test('one item stands for a list, and a digit for a key', () => {
  const config = parse('notifications: { when: error }\nkeys: { sidebar: { open: [1, o], pin: 2 } }');
  expect(config).toMatchObject({
    notifications: { when: ['error'] },
    keys: { sidebar: { open: ['1', 'o'], pin: ['2'] } },
  });
});

test.for([
  ['sidebar:\n  width: 40\n  widht: 2\n', /:3: there is no setting "sidebar.widht"$/],
  ['sidebar:\r\n  everywhere: true\r\n  width: wide\r\n', /:3: sidebar.width: .*number/],
  ['\ufeff# Mine\nsidebar: { width: 5 }', /:2: sidebar.width: .*20/],
  ['sidebar:\n  everywhere: yes\n', /:2: sidebar.everywhere: .*true or false/],
  ['defaults:\n  permissionMode: yolo\n', /:2: defaults.permissionMode: .*acceptEdits/],
  ['notifications:\n  when:\n    - error\n    - never\n', /:4: notifications.when: /],
  ['sidebar:\n\twidth: 40\n', /:2: Tabs/],
  ['sidebar: {}\nsidebar: {}\n', /:2: .*unique/],
  ['defaults:\n  base: main\n  model: *.json\n', /:3: .*quotes/],
  ['sidebar: {}\n---\nsidebar: {}\n', /:2: .*"---"/],
  ['defaults:\n  base:\u00a0main\n  model: opus\n', /:2: .*no-break/],
  ['just words', /:1: expected settings/],
  [Buffer.from(`\ufeff${PLAIN}`, 'utf16le').toString(), /:1: .*UTF-8/],
] as const)('the mistake in %j is named with its line', ([text, message]) => {
  expect(() => parse(text)).toThrow(new RegExp(`^config.yaml${message.source}`));
});
