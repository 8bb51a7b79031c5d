// Usage: check-imports [source directory]
// Fails if an import runs up the list of layers. Biome looks for cycles.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Top to bottom. Folders on one line may import each other. */
const LAYERS = [['cli', 'ui', 'mcp', 'web'], ['daemon'], ['features'], ['drivers'], ['core']];

/** The daemon runs the views and the MCP server in its own process, through these files alone. */
const EXCEPTIONS: Record<string, string> = { 'daemon/hosted-view.ts': 'ui', 'daemon/mcp-pipes.ts': 'mcp' };

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.\.?\/[^'"]*)['"]/g;

function folderOf(path: string): string {
  return path.split('/')[0] ?? '';
}

function depthOf(folder: string): number {
  return LAYERS.findIndex((layer) => layer.includes(folder));
}

function faultsIn(source: string, file: string): string[] {
  const path = join(source, file);
  const own = folderOf(file);
  if (depthOf(own) < 0) return [`${path}: it is in no layer; move it, or add its folder to scripts/check-imports.ts`];
  const text = readFileSync(path, 'utf8');
  return [...text.matchAll(RELATIVE_IMPORT)].flatMap(({ 1: specifier = '', index }) => {
    const target = folderOf(join(dirname(file), specifier));
    if (depthOf(target) >= depthOf(own) || EXCEPTIONS[file] === target) return [];
    const line = text.slice(0, index).split('\n').length;
    const place = depthOf(target) < 0 ? 'in no layer' : `above ${own}`;
    return [`${path}:${line}: ${specifier} is ${place}`];
  });
}

const source = process.argv[2] ?? 'src';
const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
const faults = files.sort().flatMap((file) => faultsIn(source, file));
for (const fault of faults) console.error(fault);
if (faults.length) process.exitCode = 1;
else console.log(`Imports run downward in all ${files.length} files.`);
