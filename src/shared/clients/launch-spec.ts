import type { Environment } from "../../core/environment.js"

/** What the launcher is to run. */
export interface LaunchSpec {
  argv: string[]
  cwd: string
  env: Environment
  awaitsTools: boolean
  /** The id of the message that goes to its standard input. */
  input?: string
}
