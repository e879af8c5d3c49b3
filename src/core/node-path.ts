import { existsSync } from "node:fs"
import { findOnPath } from "./user-paths.js"

/** The Node to start a child with. A process that runs for days may outlive its own, when Node is upgraded. */
export function nodePath(): string {
  return existsSync(process.execPath) ? process.execPath : (findOnPath("node", process.env) ?? process.execPath)
}
