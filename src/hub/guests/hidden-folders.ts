import { sep } from "node:path"
import type { Message } from "../../contract/message.js"
import type { OperationName } from "../../contract/operations.js"
import { EarshotError } from "../../core/errors.js"
import { isRecord } from "../../core/json.js"
import { HUB } from "../../core/names.js"
import { dropboxIn } from "../../shared/local/dropbox.js"

const HIDDEN = "(a path on the hub's machine)"

/** The fields in which the hub says what is wrong, and may name a folder or a program. */
const DIAGNOSTICS = new Set(["absence", "hindrance", "notes", "warnings", "whyNoWake"])

/** Takes the folders of the hub's machine out of a guest's answers and errors. What members wrote stays as it is. */
export class HiddenFolders {
  private readonly paths: RegExp | null
  private readonly dropbox: string | null

  constructor(root: string | null, dir: string | null) {
    const folders = [root, dir].flatMap((folder) => folder?.replace(/[^\w/]/g, "\\$&") ?? [])
    this.paths = folders.length > 0 ? new RegExp(`(?<!\\w)(?:${folders.join("|")})(?:[^\\s"']*\\w)?`, "g") : null
    this.dropbox = dir && dropboxIn(dir) + sep
  }

  inError({ code, message, hint }: EarshotError): EarshotError {
    return new EarshotError(code, this.inText(message), hint && this.inText(hint))
  }

  inAnswer(operation: OperationName, answer: unknown): unknown {
    if (operation === "snapshot" && isRecord(answer)) return { ...answer, path: this.fileName(String(answer.path)) }
    // A hook's answer is mail that has been put into words already.
    if (operation === "remoteHook" && isRecord(answer) && typeof answer.text === "string" && this.dropbox)
      return { ...answer, text: answer.text.replaceAll(`Ref: file:${this.dropbox}`, "Ref: file:") }
    return this.inValue(answer, false)
  }

  private inValue(value: unknown, isDiagnostic: boolean): unknown {
    if (typeof value === "string") return isDiagnostic ? this.inText(value) : value
    if (Array.isArray(value)) return value.map((item) => this.inValue(item, isDiagnostic))
    if (!isRecord(value)) return value
    if ("sentAt" in value) return this.inMessage(value as Message)
    const shown: Record<string, unknown> = {}
    for (const [key, field] of Object.entries(value))
      shown[key] = key === "data" ? field : this.inValue(field, isDiagnostic || DIAGNOSTICS.has(key))
    return shown
  }

  private inMessage({ place, ...message }: Message): Message {
    const { from, ref, text } = message
    if (ref?.type === "file") message.ref = { type: "file", value: this.fileName(ref.value) }
    // A notice about a task quotes members' words.
    if (from === HUB && ref?.type !== "task") message.text = this.inText(text)
    return message
  }

  /** A report is known by its name in the dropbox. */
  private fileName(path: string): string {
    return this.dropbox !== null && path.startsWith(this.dropbox) ? path.slice(this.dropbox.length) : path
  }

  private inText(text: string): string {
    return this.paths ? text.replace(this.paths, HIDDEN) : text
  }
}
