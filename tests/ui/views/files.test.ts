import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editorCommand } from '../../../src/drivers/editors.ts';
import { toRaw } from '../../../src/drivers/git/git.ts';
import { findByName } from '../../../src/ui/views/files/find-name.ts';
import { FileTree } from '../../../src/ui/views/files/tree.ts';
import { SEEDED } from '../../support/awkward-text.ts';

function treeOf(tracked: string[], untracked: string[] = []): FileTree {
  const tree = new FileTree();
  tree.setTracked(
    tracked
      .toSorted()
      .map((path) => `${path}\0`)
      .join(''),
  );
  tree.setChanged(untracked.map((path) => [path, '?']));
  return tree;
}

test('folders come first, and a chain of them is one row', () => {
  const tree = treeOf(['a.txt', 'src/main/java/A.java', 'src/main/java/B.java', 'src-old/x'], ['new/y']);
  expect(tree.rows().map(({ path }) => path)).toEqual(['new/', 'src-old/', 'src/main/java/', 'a.txt']);
});

test('unfolded, the tree lists every file once, and changed files are visited in its order', () => {
  const folders = fc.array(fc.constantFrom('a/', 'a-b/', 'a0/', 'a b/', '\xe4/'), { maxLength: 3 });
  const path = fc.tuple(folders, fc.constantFrom('a.x', '0', 'z', '\n')).map(([parts, name]) => parts.join('') + name);
  fc.assert(
    fc.property(fc.uniqueArray(path), fc.uniqueArray(path), (tracked, changed) => {
      const tree = treeOf(tracked, changed);
      for (const one of tree.paths) tree.reveal(one);
      const files = tree.rows().flatMap((row) => (row.path.endsWith('/') ? [] : row.path));
      expect(files.toSorted()).toEqual([...new Set([...tracked, ...changed])].sort());
      const order = files.filter((one) => changed.includes(one));
      expect(order.map((one) => tree.changedBeside(one, 1))).toEqual([...order.slice(1), ...order.slice(0, 1)]);
    }),
    SEEDED,
  );
});

test('a search by name finds the best of many, by parts, accents or CJK', async () => {
  const paths = [...Array.from({ length: 9000 }, (_, n) => `crates/part-${n}.rs`), 'src/cart.ts', 'café.md', '修复.md'];
  const find = (query: string) => findByName(paths.map(toRaw), query, new AbortController().signal);
  expect(await find('cart')).toMatchObject({ isComplete: false, entries: { 0: { path: 'src/cart.ts' } } });
  for (const [query, path] of Object.entries({ 'cart src/': 'src/cart.ts', cafe: 'café.md', 修: '修复.md' })) {
    expect(await find(query)).toMatchObject({ isComplete: true, entries: [{ path: toRaw(path) }] });
  }
});

test.each([
  ['nvim -u NONE', ['+7', '/a b'], true],
  ['env TERM=xterm /usr/bin/emacsclient -t', ['+7', '/a b'], true],
  ['hx', ['/a b:7'], true],
  ['unheard-of', ['/a b'], true],
  ['"/Applications/Visual Studio Code.app/bin/code" -w', ['--goto', '/a b:7'], false],
  ['cursor', ['--goto', '/a b:7'], false],
  ['zed --wait', ['/a b:7'], false],
])('%s is told the line in its own way', (editor, args, needsTerminal) => {
  const command = editorCommand(editor, '/a b', 7);
  expect([command.argv.slice(4), command.needsTerminal]).toEqual([args, needsTerminal]);
});

test('for a text field, an editor with its own window is waited for', () => {
  expect(editorCommand('code', '/a')).toMatchObject({ argv: { 4: '--wait', 5: '/a' }, needsTerminal: true });
});
