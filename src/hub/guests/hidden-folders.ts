import { resolve, sep } from "node:path"
import type { Message } from "../../contract/message.js"
import { withoutFolder } from "../../contract/wording/ref.js"
import { EarshotError } from "../../core/errors.js"
import { isRecord } from "../../core/json.js"
import { HUB } from "../../core/names.js"
import { dropboxIn } from "../../shared/local/dropbox.js"
import { readLinks } from "../../shared/local/link-files.js"

const HIDDEN = "(a path on the hub's machine)"

/** The fields in which the hub says what is wrong, and may name a folder or a program. */
const DIAGNOSTICS = new Set(["absence", "hindrance", "notes", "warnings", "whyNoWake"])

/** In the diff command of an assignment that was written for a local member, and that a rule may have copied. */
const DIFF_FOLDER = /\bgit -C ['/].{0,1000}? (?=(?:diff|show) [\da-f]{12})/g

/** Removes paths on the hub's machine from a guest's results and errors. What members wrote is left as it is. */
export class HiddenFolders {
  constructor(
    private readonly root: string | null,
    private readonly dir: string | null,
  ) {}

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
    const { from, text } = message
    const ref = withoutFolder(message.ref)
    message.ref = ref
    if (ref?.type === "file") message.ref = { ...ref, value: withoutDropbox(this.dir, ref.value) }
    // A notice about a task quotes members' words, so it is left as it is.
    if (from === HUB && ref?.type !== "task") message.text = this.inText(text)
    if (ref?.type === "task") message.text = text.replace(DIFF_FOLDER, "git ")
    return message
  }

  private inText(text: string): string {
    const { root, dir } = this
    if (!text.includes(sep)) return text
    // Repositories can be linked while the hub runs.
    const linked = root !== null && dir !== null ? readLinks(dir).map(({ path }) => resolve(root, path)) : []
    const folders = [root, dir, ...linked].flatMap((folder) => folder?.replace(/[^\w/]/g, "\\$&") ?? [])
    if (folders.length === 0) return text
    return text.replace(new RegExp(`(?<!\\w)(?:${folders.join("|")})(?:[^\\s"']*\\w)?`, "g"), HIDDEN)
  }
}

/** A guest knows a report by its name in the dropbox. `prefix` is what comes before each path in `text`. */
export function withoutDropbox(dir: string | null, text: string, prefix?: string): string {
  if (dir === null) return text
  const dropbox = dropboxIn(dir) + sep
  if (prefix) return text.replaceAll(prefix + dropbox, prefix)
  return text.startsWith(dropbox) ? text.slice(dropbox.length) : text
}
