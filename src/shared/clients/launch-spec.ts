import type { Environment } from "../../core/environment.js"

/** What the launcher is to run. */
export interface LaunchSpec {
  argv: string[]
  cwd: string
  env: Environment
  /** The first hook must wait for the MCP server. See tools-pending.ts. */
  awaitsTools: boolean
  /** The id of a message to pipe into the program. */
  input?: string
}
