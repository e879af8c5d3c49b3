import { sep } from "node:path"
import type { Message } from "../../contract/message.js"
import { EarshotError } from "../../core/errors.js"
import { isRecord } from "../../core/json.js"
import { HUB } from "../../core/names.js"
import { dropboxIn } from "../../shared/local/dropbox.js"

const HIDDEN = "(a path on the hub's machine)"

/** The fields in which the hub says what is wrong, and may name a folder or a program. */
const DIAGNOSTICS = new Set(["absence", "hindrance", "notes", "warnings", "whyNoWake"])

/** Removes paths on the hub's machine from a guest's results and errors. What members wrote is left as it is. */
export class HiddenFolders {
  private readonly paths: RegExp | null

  constructor(
    root: string | null,
    private readonly dir: string | null,
  ) {
    const folders = [root, dir].flatMap((folder) => folder?.replace(/[^\w/]/g, "\\$&") ?? [])
    this.paths = folders.length > 0 ? new RegExp(`(?<!\\w)(?:${folders.join("|")})(?:[^\\s"']*\\w)?`, "g") : null
  }

  inError({ code, message, hint }: EarshotError): EarshotError {
    return new EarshotError(code, this.inText(message), hint && this.inText(hint))
  }

  inAnswer(value: unknown, isDiagnostic = false): unknown {
    if (typeof value === "string") return isDiagnostic ? this.inText(value) : value
    if (Array.isArray(value)) return value.map((item) => this.inAnswer(item, isDiagnostic))
    if (!isRecord(value)) return value
    if ("sentAt" in value) return this.inMessage(value as Message)
    const shown: Record<string, unknown> = {}
    for (const [key, field] of Object.entries(value))
      shown[key] = key === "data" ? field : this.inAnswer(field, isDiagnostic || DIAGNOSTICS.has(key))
    return shown
  }

  private inMessage({ place, ...message }: Message): Message {
    const { from, ref, text } = message
    if (ref?.type === "file") message.ref = { type: "file", value: withoutDropbox(this.dir, ref.value) }
    // A notice about a task quotes members' words, so it is left as it is.
    if (from === HUB && ref?.type !== "task") message.text = this.inText(text)
    return message
  }

  private inText(text: string): string {
    return this.paths ? text.replace(this.paths, HIDDEN) : text
  }
}

/** A guest knows a report by its name in the dropbox. `prefix` is what comes before each path in `text`. */
export function withoutDropbox(dir: string | null, text: string, prefix?: string): string {
  if (dir === null) return text
  const dropbox = dropboxIn(dir) + sep
  if (prefix) return text.replaceAll(prefix + dropbox, prefix)
  return text.startsWith(dropbox) ? text.slice(dropbox.length) : text
}
