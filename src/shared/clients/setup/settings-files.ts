import { sha256 } from "../../../core/digest.js"
import { EarshotError, errorCode, errorMessage } from "../../../core/errors.js"
import { firstMissing, isLink, readIfExists, removeFile, replaceFile, requireWritable } from "./disk.js"
import type { SettingsEdit } from "./edit.js"
import { usersOwn, withEntries, withoutEntries } from "./json-entries.js"
import { withLines, withoutLines } from "./marked-lines.js"
import { withoutTable, withTable } from "./toml-block.js"

/**
 * What `disconnect` can't tell from the file itself. Without this, it may take the user's empty list or file for ours.
 */
export interface UndoInfo {
  /** The outermost folder that `connect` created for the file, or the file itself. Null if the file existed. */
  created: string | null
  /** The JSON paths that the user had before `connect`, which must stay. */
  usersOwn: string[]
  /** If removing our entries leaves text with this hash, this splice restores the user's whitespace. */
  blanks?: { hash: string; start: number; end: number; text: string }
}

/** A change that has been worked out, and not yet made. Null stands for no file. */
export interface Plan {
  edit: SettingsEdit
  before: string | null
  after: string | null
  undo: UndoInfo | undefined
}

const BOM = "\ufeff"
const BLANK = /^\s*(\{\s*\})?\s*$/

const CAUSES: Record<string, string> = {
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text",
  EISDIR: "it is a folder",
  ENOTDIR: "a file stands where its folder should be",
  EACCES: "you have no permission for it or its folder",
  EROFS: "its disk is read-only",
  ENOSPC: "its disk is full",
}

export function isChange({ before, after }: Plan): boolean {
  return before !== after
}

export function planConnect(edit: SettingsEdit, client: string, known: UndoInfo | undefined): Plan {
  return withFileErrors(edit, () => {
    const before = readIfExists(edit.file)
    const after = withEdit(before, edit, client)
    if (after === before) return { edit, before, after, undo: known }
    requireWritable(edit.file)
    if (before === null) return { edit, before, after, undo: { created: firstMissing(edit.file), usersOwn: [] } }
    if (withoutEdit(before, edit, client, known) !== before) return { edit, before, after, undo: known }

    const undo = { created: null, usersOwn: "json" in edit ? usersOwn(withoutBom(before), edit.json) : [] }
    const blanks = whitespacePatch(withoutEdit(after, edit, client, undo), before)
    return { edit, before, after, undo: { ...undo, blanks } }
  })
}

/** Without undo information, a file that is left empty is removed if `guessCreated` says that `connect` made it. */
export function planDisconnect(
  edit: SettingsEdit,
  client: string,
  undo: UndoInfo | undefined,
  guessCreated = (): string | null => null,
): Plan {
  return withFileErrors(edit, () => {
    const before = readIfExists(edit.file)
    const left = before && withoutEdit(before, edit, client, undo)
    if (left === null || left === before) return { edit, before, after: before, undo }
    requireWritable(edit.file)
    const created = BLANK.test(left) && !isLink(edit.file) ? (undo ? undo.created : guessCreated()) : null
    if (created !== null) return { edit, before, after: null, undo: { created, usersOwn: [] } }
    const { hash, start, end, text = "" } = undo?.blanks ?? {}
    return { edit, before, after: hash === sha256(left) ? left.slice(0, start) + text + left.slice(end) : left, undo }
  })
}

export function applyPlan({ edit, before, after, undo }: Plan): void {
  if (after === before) return
  withFileErrors(edit, () => {
    if (readIfExists(edit.file) !== before) throw new Error("another program changed it just now")
    if (after === null) removeFile(edit.file, undo?.created ?? edit.file)
    else replaceFile(edit.file, after)
  })
}

function withEdit(before: string | null, edit: SettingsEdit, client: string): string {
  return keepingBom(before ?? "", (text) => {
    if ("json" in edit) return withEntries(text, edit.json)
    if ("toml" in edit) return withTable(text, client, edit.table, edit.toml)
    if ("lines" in edit) return withLines(text, client, edit.lines)
    if (text !== "" && !isOurFile(text, edit.text)) throw new Error("connect didn't write it")
    return edit.text
  })
}

function withoutEdit(before: string, edit: SettingsEdit, client: string, undo: UndoInfo | undefined): string {
  return keepingBom(before, (text) => {
    if ("text" in edit) return isOurFile(text, edit.text) ? "" : text
    if ("toml" in edit) return withoutTable(text, client, edit.table)
    if ("lines" in edit) return withoutLines(text, client)
    // A user may have allowed our tools by hand. Only a hook or a server shows that connect has been here.
    const hooksAndServers = edit.json.filter(({ isOurs }) => isOurs)
    if (!undo && withoutEntries(text, hooksAndServers, []) === text) return text
    return withoutEntries(text, edit.json, undo?.usersOwn ?? [])
  })
}

function isOurFile(text: string, ours: string): boolean {
  return text.startsWith(ours.slice(0, ours.indexOf("\n")))
}

/** Records only whitespace, since a settings file may hold secrets that must not be copied. */
function whitespacePatch(left: string, original: string): UndoInfo["blanks"] {
  const shortest = Math.min(left.length, original.length)
  let [start, tail] = [0, 0]
  while (start < shortest && left[start] === original[start]) start++
  while (tail < shortest - start && left.at(-1 - tail) === original.at(-1 - tail)) tail++
  const text = original.slice(start, original.length - tail)
  if (left === original || !BLANK.test(text)) return undefined
  return { hash: sha256(left), start, end: left.length - tail, text }
}

function withoutBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text
}

function keepingBom(text: string, change: (text: string) => string): string {
  return (text.startsWith(BOM) ? BOM : "") + change(withoutBom(text))
}

function withFileErrors<Result>({ file }: SettingsEdit, work: () => Result): Result {
  try {
    return work()
  } catch (cause) {
    throw new EarshotError(
      "invalid_settings",
      `${file} was left as it is, because ${CAUSES[errorCode(cause)] ?? errorMessage(cause)}.`,
      "Mend that, and run the command again.",
    )
  }
}
