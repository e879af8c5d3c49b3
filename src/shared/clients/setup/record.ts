import { join, sep } from "node:path"
import type { ClientName } from "../../../contract/client-names.js"
import { readPointer } from "../../local/link-files.js"
import { repositoryOfTeam, type TeamLocation } from "../../local/location.js"
import { readJson } from "../loose-json.js"
import type { UndoInfo } from "./settings-files.js"

/** What `connect` keeps in the state folder about each file that it has changed, by the file's full path. */
export type ConnectRecord = Record<string, UndoInfo | undefined>

/** `root` is that of the repository whose files are recorded. */
export function recordPathOf({ root, dir }: TeamLocation, client: ClientName): string {
  const commonDir = repositoryOfTeam(root)?.commonDir
  const pointer = commonDir && readPointer(commonDir)
  return join(dir, `connected-${client}${pointer ? `-${pointer.id.replace(/\W/g, "")}` : ""}.json`)
}

export function readRecord(path: string): ConnectRecord {
  return (readJson(path) ?? {}) as ConnectRecord
}

/** Where the team's folder was when `connect` wrote `file` in it, if the folder has been moved or copied since. */
export function formerRootOf(record: ConnectRecord, root: string, file: string): string | undefined {
  if (file in record) return undefined
  const ending = file.slice(root.length)
  // The main worktree's files come first in the record.
  return Object.keys(record)
    .find((recorded) => recorded.endsWith(ending))
    ?.slice(0, -ending.length)
}

/** The record, with each path that was inside `from` now inside `to`. */
export function movedRecord(record: ConnectRecord, from: string, to: string): ConnectRecord {
  const moved = (path: string) => (path.startsWith(from + sep) ? to + path.slice(from.length) : path)
  return Object.fromEntries(
    Object.entries(record).map(([file, undo]) => [
      moved(file),
      undo && { ...undo, created: undo.created && moved(undo.created) },
    ]),
  )
}
