import type { Environment } from "../../core/environment.js"

// What says who a process is, and in which session or repository it runs. A program that inherited these would speak as
// its creator, use its creator's inbox socket, or commit to its creator's branch.
const CALLERS_MARKS = [
  /^EARSHOT_(AS|URL|TOKEN|HEADLESS|SUBAGENT|FIRST_MESSAGE)$/,
  /^CLAUDE(CODE|_PID|_PROJECT_DIR|_ENV_FILE|_CODE_(ENTRYPOINT|CHILD_SESSION|SESSION_\w+|MESSAGING_\w+))$/,
  /^CODEX_(THREAD_ID|SESSION_ID|SANDBOX\w*)$/,
  /^GEMINI_(CLI|CLI_NO_RELAUNCH|SESSION_ID)$/,
  /^OPENCODE(_PID)?$/,
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX)$/,
]

export function withoutSessionVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !CALLERS_MARKS.some((mark) => mark.test(name))))
}
