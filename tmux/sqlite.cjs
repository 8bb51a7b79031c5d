// Loads the SQLite addon for this Node: version 13 crashes on Node 20, so that gets version 12.
exports.load = () => {
  const Sqlite = require(process.versions.node.startsWith('20.') ? 'better-sqlite3-node20' : 'better-sqlite3');
  new Sqlite(':memory:').close();
  return Sqlite;
};
