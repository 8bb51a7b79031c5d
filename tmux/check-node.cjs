// Prints this Node's real path if bough can run on it. Older versions must be able to parse this file.
const version = process.versions.node.split('.').map(Number);
if (version[0] < 20 || (version[0] === 20 && version[1] < 19) || version[0] === 21) process.exit(1);
if (process.argv[2] === 'sqlite') require('./sqlite.cjs').load();
console.log(process.execPath);
