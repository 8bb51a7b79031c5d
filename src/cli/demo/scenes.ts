import { excerpt } from '../../core/text.ts';
import type { PROJECTS } from './projects.ts';

export type Step =
  | { type: 'say'; text: string }
  | { type: 'read'; file: string }
  /** Really made. Without `old`, the text is added to the end of the file. */
  | { type: 'edit'; file: string; old?: string; text: string }
  /** Only acted: the command is not run. */
  | { type: 'bash'; command: string; output: string; asks?: boolean }
  /** `next` gives the steps that follow from the answer. */
  | { type: 'question'; question: string; options: string[]; next: (answer: string) => Step[] }
  | { type: 'subagents'; jobs: { description: string; file: string; seconds: number; result: string }[] }
  | { type: 'fail'; reason: string };

export interface Scene {
  project: keyof typeof PROJECTS;
  title: string;
  prompt: string;
  steps: Step[];
}

/** The tasks that the demo starts with. */
export const SCENES: Scene[] = [
  {
    project: 'shop',
    title: 'Fix the login test',
    prompt: 'The login test fails for addresses with capitals. Fix it.',
    steps: [
      { type: 'read', file: 'src/login.js' },
      { type: 'say', text: 'Addresses are compared exactly. I will ignore their case.' },
      {
        type: 'edit',
        file: 'src/login.js',
        old: '  return users.find((user) => user.email === email);',
        text: '  const wanted = email.trim().toLowerCase();\n  return users.find((user) => user.email === wanted);',
      },
      { type: 'bash', command: 'npm test', output: '12 passed', asks: true },
      { type: 'say', text: 'The login test passes.' },
    ],
  },
  {
    project: 'shop',
    title: 'Cart totals',
    prompt: 'Cart totals ignore quantities. Count them, and add a test.',
    steps: [
      { type: 'read', file: 'src/cart.js' },
      { type: 'say', text: 'Each item is counted once, however many were ordered.' },
      {
        type: 'edit',
        file: 'src/cart.js',
        old: '  return items.reduce((sum, item) => sum + item.price, 0);',
        text: '  const costs = items.map((item) => item.price * item.quantity);\n  return costs.reduce((sum, cost) => sum + cost, 0);',
      },
      {
        type: 'edit',
        file: 'test/cart.test.js',
        text: `import assert from 'node:assert';
import test from 'node:test';
import { total } from '../src/cart.js';

test('counts quantities', () => {
  assert.equal(total([{ price: 250, quantity: 3 }]), 750);
});`,
      },
      { type: 'bash', command: 'node --test', output: '1 passed' },
      { type: 'say', text: 'Totals count quantities.' },
    ],
  },
  {
    project: 'shop',
    title: 'Audit the checkout',
    prompt: 'Audit the checkout for mistakes, with a subagent for each part.',
    steps: [
      { type: 'say', text: 'Three subagents will each take a part.' },
      {
        type: 'subagents',
        jobs: [
          { description: 'Check the cart', file: 'src/cart.js', seconds: 25, result: 'Quantities are ignored' },
          { description: 'Check the login', file: 'src/login.js', seconds: 45, result: 'Case matters in addresses' },
          { description: 'Check the orders', file: 'src/orders.js', seconds: 70, result: 'Nothing to report' },
        ],
      },
      { type: 'edit', file: 'AUDIT.md', text: '- The cart ignores quantities.\n- Case matters in login addresses.' },
      { type: 'say', text: 'Two findings, in AUDIT.md.' },
    ],
  },
  {
    project: 'blog',
    title: 'Dark mode',
    prompt: 'Give the site a dark mode.',
    steps: [
      { type: 'read', file: 'style.css' },
      {
        type: 'question',
        question: 'Which dark background?',
        options: ['black', 'midnightblue', 'darkslategray'],
        next: (color) => [
          {
            type: 'edit',
            file: 'style.css',
            text: `@media (prefers-color-scheme: dark) {\n  body { color: #eee; background: ${color}; }\n}`,
          },
          { type: 'say', text: `Dark mode is ${color}.` },
        ],
      },
    ],
  },
  {
    project: 'blog',
    title: 'Mend broken links',
    prompt: 'Find the broken links in the posts and mend them.',
    steps: [
      { type: 'read', file: 'posts/hello.md' },
      { type: 'fail', reason: 'API error (scripted)' },
    ],
  },
];

export function stepsFor(message: string): Step[] {
  return (
    SCENES.find(({ prompt }) => prompt === message)?.steps ?? [
      { type: 'say', text: 'A real agent would now do as you ask. A script can only write it down.' },
      { type: 'read', file: 'README.md' },
      { type: 'edit', file: 'DEMO.md', text: `- ${excerpt(message, 200)}` },
      { type: 'say', text: 'Noted in DEMO.md.' },
    ]
  );
}
