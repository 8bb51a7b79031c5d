// Prints this Node's real path if bough can run on it. Older versions must be able to parse this file.
const version = process.versions.node.split('.').map(Number);
const isTooOld = version[0] < 20 || (version[0] === 20 && version[1] < 19);
// Node 21 and the first releases of 22 lack some of what 20.19 has.
if (isTooOld || !process.getBuiltinModule) process.exit(1);
if (process.argv[2] === 'sqlite') require('./sqlite.cjs').load();
console.log(process.execPath);
