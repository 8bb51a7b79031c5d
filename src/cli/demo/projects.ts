/** The demo's repositories: each one's files, by path. */
export const PROJECTS = {
  shop: {
    'README.md': '# shop\n\nA small web shop, made up for the bough demo.\n',
    'src/cart.js': `export function total(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}
`,
    'src/login.js': `export function findUser(users, email) {
  return users.find((user) => user.email === email);
}
`,
    'src/orders.js': 'export const orders = [];\n',
  },
  blog: {
    'README.md': '# blog\n\nA small static site, made up for the bough demo.\n',
    'posts/hello.md': '# Hello\n\nThe first post. See [the archive](/archive).\n',
    'style.css': 'body {\n  color: #222;\n  background: #fff;\n}\n',
  },
} satisfies Record<string, Record<string, string>>;
