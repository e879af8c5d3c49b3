import type { Environment } from "../../core/environment.js"
import { ADAPTERS } from "./registry.js"

const SESSION_VARIABLES = [
  /^EARSHOT_(AS|URL|TOKEN|HEADLESS|SUBAGENT|FIRST_MESSAGE)$/,
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX)$/,
  ...Object.values(ADAPTERS).map(({ sessionVariables }) => sessionVariables),
]

/** A program that inherited these would speak as its creator, use its creator's socket, or commit to its branch. */
export function withoutSessionVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !SESSION_VARIABLES.some((one) => one.test(name))))
}
