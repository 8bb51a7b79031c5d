/** Applied in order; the database's `user_version` counts those that it has. Never edit a released one. */
export const MIGRATIONS: string[] = [
  `
  CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL UNIQUE,
    position REAL NOT NULL,
    archived BOOLEAN NOT NULL DEFAULT 0,
    folded BOOLEAN NOT NULL DEFAULT 0,
    trusted TEXT,
    usedAt INTEGER NOT NULL
  );
  CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,
    projectId INTEGER NOT NULL REFERENCES projects (id),
    title TEXT NOT NULL,
    stage TEXT NOT NULL DEFAULT 'backlog',
    archived BOOLEAN NOT NULL DEFAULT 0,
    pinned BOOLEAN NOT NULL DEFAULT 0,
    unseen BOOLEAN NOT NULL DEFAULT 0,
    position REAL NOT NULL,
    parent INTEGER,
    tag TEXT,
    plan TEXT,
    after JSON_TEXT,
    unattended BOOLEAN NOT NULL DEFAULT 0,
    queued JSON_TEXT,
    problem TEXT,
    wrapUp JSON_TEXT,
    attempt JSON_TEXT,
    tmux TEXT,
    createdBy INTEGER,
    createdAt INTEGER NOT NULL,
    visitedAt INTEGER,
    agent TEXT NOT NULL,
    agentArgs JSON_TEXT NOT NULL,
    model TEXT,
    permissionMode TEXT,
    access BOOLEAN NOT NULL DEFAULT 1,
    searchPath TEXT NOT NULL,
    usesWorktree BOOLEAN NOT NULL,
    base TEXT,
    branch TEXT,
    ownsBranch BOOLEAN NOT NULL DEFAULT 0,
    worktree TEXT,
    startCommit TEXT,
    creating JSON_TEXT,
    origin JSON_TEXT,
    copied JSON_TEXT NOT NULL DEFAULT '[]',
    setup JSON_TEXT,
    ports JSON_TEXT NOT NULL DEFAULT '{}',
    wasPrompted BOOLEAN NOT NULL DEFAULT 0,
    run JSON_TEXT,
    status JSON_TEXT NOT NULL,
    changes JSON_TEXT,
    contextUsed REAL
  );
  CREATE TABLE trash (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    projectId INTEGER NOT NULL REFERENCES projects (id),
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    at INTEGER NOT NULL,
    task JSON_TEXT NOT NULL,
    held JSON_TEXT,
    action TEXT,
    keptFor JSON_TEXT
  );
  CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    projectId INTEGER NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    at INTEGER NOT NULL,
    label TEXT NOT NULL,
    reversal JSON_TEXT NOT NULL
  );
  CREATE TABLE landings (
    id INTEGER PRIMARY KEY,
    position INTEGER NOT NULL,
    state TEXT NOT NULL,
    detail TEXT NOT NULL,
    base TEXT NOT NULL,
    options JSON_TEXT NOT NULL,
    fixes INTEGER NOT NULL DEFAULT 0,
    at INTEGER NOT NULL,
    delivery JSON_TEXT,
    landedAs TEXT
  );
  CREATE TABLE heldMessages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recipient INTEGER NOT NULL,
    sender INTEGER NOT NULL,
    at INTEGER NOT NULL,
    summary TEXT NOT NULL,
    text TEXT NOT NULL
  );
  CREATE TABLE automations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    projectId INTEGER NOT NULL REFERENCES projects (id),
    prompt TEXT NOT NULL,
    agent TEXT,
    model TEXT,
    permissionMode TEXT,
    base TEXT,
    cron TEXT,
    timezone TEXT NOT NULL,
    overlap TEXT NOT NULL DEFAULT 'skip',
    paused BOOLEAN NOT NULL DEFAULT 0,
    nextAt INTEGER,
    searchPath TEXT NOT NULL,
    tmux TEXT NOT NULL
  );
  CREATE TABLE automationRuns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    automationId INTEGER NOT NULL REFERENCES automations (id),
    uid TEXT NOT NULL,
    taskId INTEGER,
    cause TEXT NOT NULL,
    state TEXT NOT NULL,
    detail TEXT NOT NULL,
    dueAt INTEGER NOT NULL,
    times INTEGER NOT NULL,
    startedAt INTEGER,
    endedAt INTEGER,
    fate TEXT
  );
  CREATE TABLE keyed (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, key)
  )`,
];
