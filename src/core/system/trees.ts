import type { ChildProcess } from "node:child_process"
import type { Environment } from "../environment.js"

export interface Where {
  cwd: string
  env: Environment
}

/** How a system starts a program so that it can be ended with all that it has started. */
export interface Trees {
  /** With pipes for its input and both its outputs. */
  startProgram(program: string, args: readonly string[], where: Where): ChildProcess
  /** Runs a line in the system's shell, with no input. The tree also ends if this process is killed. */
  startLine(line: string, where: Where): ChildProcess
  /** Returns when all of the tree has ended, or after a few seconds. */
  end(leader: number): Promise<void>
}
