import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { explainFileError } from "../../core/file-errors.js"

/** In the state folder, which all worktrees share and git doesn't track. */
export function dropboxIn(stateFolder: string): string {
  return join(stateFolder, "dropbox")
}

/** Makes it if need be, and returns its path. */
export function openDropbox(stateFolder: string): string {
  return writingIn(stateFolder, () => {})
}

export function writeToDropbox(stateFolder: string, name: string, text: string): string {
  return join(
    writingIn(stateFolder, (dropbox) => writeFileSync(join(dropbox, name), text)),
    name,
  )
}

function writingIn(stateFolder: string, work: (dropbox: string) => void): string {
  const dropbox = dropboxIn(stateFolder)
  try {
    mkdirSync(dropbox, { recursive: true, mode: 0o700 })
    work(dropbox)
    return dropbox
  } catch (cause) {
    throw explainFileError(cause, stateFolder)
  }
}
