// Loads the SQLite addon for this Node. The installer reads the other exports to repair it.
const { homedir } = require('node:os');
const { join } = require('node:path');

// Version 13 needs Node-API 10 (Node 22.14), and crashes the process without it.
exports.name = Number(process.versions.napi) >= 10 ? 'better-sqlite3' : 'better-sqlite3-node20';

// Where a repair puts it when the package's own directory is read-only.
exports.spare = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'bough/sqlite', process.versions.modules);

function open(id) {
  const Sqlite = require(id);
  new Sqlite(':memory:').close();
  return Sqlite;
}

exports.load = () => {
  try {
    return open(exports.name);
  } catch (error) {
    try {
      return open(join(exports.spare, 'node_modules', exports.name));
    } catch {
      throw error;
    }
  }
};
