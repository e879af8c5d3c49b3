import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { writeAtomically } from "../../../core/atomic-write.js"
import { orNull } from "../../../core/errors.js"
import { explainFileError } from "../../../core/file-errors.js"
import { isRecord } from "../../../core/json.js"

export interface PhoneAddress {
  host: string
  port: number
  /** What the phone opens, if that is not the address that the hub listens on. */
  url: string | null
  /** The human has named the host or the URL, so the hub never moves to another by itself. */
  isNamed: boolean
}

/** What the human has last asked for. The address outlasts `until`, so that opening it again finds the same one. */
export interface PhoneRecord extends PhoneAddress {
  until: number
}

const pathIn = (dir: string) => join(dir, "phone.json")
/** Stays the same when the folder is moved, and differs in a copy, for which nobody has asked to let phones in. */
const identityOf = (dir: string) => String(statSync(dir, { bigint: true }).ino)

/** A file that is damaged, or is another folder's, opens nothing. */
export function readPhoneFile(dir: string): PhoneRecord | null {
  const saved: unknown = orNull(() => JSON.parse(readFileSync(pathIn(dir), "utf8")))
  if (!isRecord(saved) || saved.folder !== identityOf(dir)) return null
  const { host, port, url, isNamed, until } = saved
  // Node would take an empty host for every address.
  if (typeof host !== "string" || !host || typeof port !== "number" || typeof until !== "number") return null
  return { host, port, url: typeof url === "string" ? url : null, isNamed: isNamed === true, until }
}

export function writePhoneFile(dir: string, record: PhoneRecord): void {
  try {
    writeAtomically(pathIn(dir), JSON.stringify({ ...record, folder: identityOf(dir) }), { mode: 0o600 })
  } catch (cause) {
    throw explainFileError(cause, dir)
  }
}
