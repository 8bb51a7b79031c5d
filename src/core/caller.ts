export type Environment = Record<string, string | undefined>;

/** Who is asking, and from where. Subprocesses run in this context; none of it is stored but `PATH`. */
export interface Caller {
  cwd: string;
  env: Environment;
  /** The `bough` process that was typed, if one was. */
  pid?: number;
  /** The tmux client whose key press or popup made the request. */
  client?: string;
  /** Set for keys and views: their environment is tmux's, not that of the user's shell. */
  fromTmux?: boolean;
  /** Set for an MCP client that is no task's agent. */
  isOrchestrator?: boolean;
  /** Set when a person is at a terminal, which can be handed to another program. */
  size?: { width: number; height: number };
}

/** Variables that tie a process to one pane, agent or repository. */
const LOCAL_VARIABLES =
  /^(TMUX|TMUX_PANE|BOUGH_(TASK|RUN|PROMPT_FILE)|CLAUDECODE|CLAUDE_(PID|PROJECT_DIR|ENV_FILE|CODE_(SESSION_ID|ENTRYPOINT|CHILD_SESSION))|GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE))$/;

export function withoutLocalVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !LOCAL_VARIABLES.test(name)));
}

/** Stands in for a task's id, so that every rule for agents holds an outside orchestrator too. */
export const ORCHESTRATOR = -1;

/** The task whose agent is calling, or null for a person. Only an agent's own process tree has `BOUGH_RUN`. */
export function callingAgent(caller: Caller): number | null {
  if (caller.isOrchestrator) return ORCHESTRATOR;
  return caller.env.BOUGH_RUN ? Number(caller.env.BOUGH_TASK) : null;
}
