import { existsSync } from "node:fs"
import { findOnPath } from "./user-paths.js"

/** The Node to start a child with. An upgrade may have deleted the one that started this process. */
export function nodePath(): string {
  return existsSync(process.execPath) ? process.execPath : (findOnPath("node", process.env) ?? process.execPath)
}
