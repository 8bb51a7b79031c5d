import { basename } from 'node:path';

/** Grammars of highlight.js, each with the extensions, file names and code-fence words that mean it. */
const GRAMMARS: Record<string, string> = {
  bash: 'sh zsh ksh bats shell bashrc zshrc profile envrc tmux',
  c: 'h',
  clojure: 'clj cljs cljc edn',
  cmake: 'cmakelists.txt',
  cpp: 'cc cxx hpp hh hxx c++ cu ino',
  crystal: 'cr',
  csharp: 'cs c#',
  diff: 'patch',
  dockerfile: 'containerfile docker',
  dos: 'bat cmd',
  elixir: 'ex exs',
  erlang: 'erl hrl',
  fortran: 'f90 f95',
  fsharp: 'fs fsx',
  gherkin: 'feature',
  go: 'golang',
  graphql: 'gql',
  groovy: 'gradle jenkinsfile',
  haskell: 'hs',
  ini: 'toml cfg editorconfig gitconfig gitmodules service',
  javascript: 'js jsx mjs cjs',
  json: 'jsonc json5 jsonl ipynb',
  julia: 'jl',
  kotlin: 'kt kts',
  latex: 'tex',
  lisp: 'el',
  makefile: 'mk make gnumakefile',
  markdown: 'md mdx',
  objectivec: 'm mm objc',
  ocaml: 'ml mli',
  perl: 'pl pm',
  powershell: 'ps1 psm1',
  properties: 'env',
  protobuf: 'proto',
  python: 'py pyi bzl',
  ruby: 'rb rake gemspec gemfile rakefile',
  rust: 'rs',
  scala: 'sbt',
  scheme: 'scm rkt',
  shell: 'console',
  typescript: 'ts tsx mts cts',
  verilog: 'sv',
  vim: 'vimrc',
  xml: 'html htm xhtml svg vue svelte plist csproj xsl',
  yaml: 'yml',
};
const SELF_NAMED = 'awk css dart elm glsl java less lua nim nix php r scss sql swift tcl vhdl';

const BY_WORD = new Map<string, string>([
  ...[...Object.keys(GRAMMARS), ...SELF_NAMED.split(' ')].map((name) => [name, name] as const),
  ...Object.entries(GRAMMARS).flatMap(([name, words]) => words.split(' ').map((word) => [word, name] as const)),
]);

/** Grammars that hand parts of a file to others. */
export const EMBEDDED: Record<string, string[]> = {
  dockerfile: ['bash'],
  javascript: ['xml'],
  shell: ['bash'],
  typescript: ['xml'],
  xml: ['css', 'javascript'],
};

/** The grammar for a file, or for the word after a code fence. */
export function languageOf(path: string): string | undefined {
  const name = basename(path).toLowerCase();
  if (name.startsWith('dockerfile.')) return 'dockerfile';
  return BY_WORD.get(name) ?? BY_WORD.get(name.slice(name.lastIndexOf('.') + 1));
}
