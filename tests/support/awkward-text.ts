import fc from 'fast-check';

export const SEEDED = { seed: 20_260_101, numRuns: 300 };

/** Each is one character to a person. */
export const CLUSTERS = ['a', 'W', ' ', '-', '修', '🚀', 'e\u0301', '👩‍💻', '👍🏽', '❤️', '1️⃣', '🇯🇵', '\t', '\n'];
const FRAGMENTS = [
  '\x1b[31m',
  '\x1b]0;x\x07',
  '\x1b',
  '\x9b',
  '\r',
  '\0',
  '\u202e',
  '\u200d',
  '\ud83d',
  '{bold}',
  '\u0301',
];

export const clusters = fc.array(fc.constantFrom(...CLUSTERS), { maxLength: 60, size: 'max' });

/** What an agent, a branch name or a paste might hold. */
export const awkwardText = fc
  .array(fc.constantFrom(...CLUSTERS, ...FRAGMENTS), { maxLength: 40, size: 'max' })
  .map((parts) => parts.join(''));
