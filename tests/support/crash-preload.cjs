// Loaded into a daemon, which then kills itself at the CRASH_AT-th change that it makes once CRASH_ARMED exists.
const childProcess = require('node:child_process');
const fs = require('node:fs');

const CHANGES =
  /^(worktree|read-tree|switch|branch|update-ref|symbolic-ref|(un)?pack-objects|fast-import|new-window|kill-pane)$/;
let left = Number(process.env.CRASH_AT);

function step() {
  if (!fs.existsSync(process.env.CRASH_ARMED) || --left > 0) return;
  // With its pid file left, a hook would start the next daemon before the test can.
  fs.rmSync(`${process.env.BOUGH_HOME}/state/run/daemon.pid`, { force: true });
  process.kill(process.pid, 'SIGKILL');
}

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  const isDirectory = fs.statSync(from).isDirectory();
  if (isDirectory) step();
  renameSync(from, to);
  if (isDirectory) step();
};

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  const child = spawn(program, args, options);
  if (!args.some((word) => CHANGES.test(word))) return child;
  // Once with the program still running, and once when it is done and the daemon has yet to hear.
  step();
  return child.once('exit', step);
};
