import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { explainFileError } from "../../core/file-errors.js"

/** The dropbox is in the state folder, which all worktrees share and git doesn't track. */
export function dropboxIn(stateFolder: string): string {
  return join(stateFolder, "dropbox")
}

/** Creates the dropbox if need be, and returns its path. */
export function openDropbox(stateFolder: string): string {
  try {
    mkdirSync(dropboxIn(stateFolder), { recursive: true, mode: 0o700 })
    return dropboxIn(stateFolder)
  } catch (cause) {
    throw explainFileError(cause, stateFolder)
  }
}

export function writeToDropbox(stateFolder: string, name: string, text: string): void {
  try {
    writeFileSync(join(openDropbox(stateFolder), name), text)
  } catch (cause) {
    throw explainFileError(cause, stateFolder)
  }
}
