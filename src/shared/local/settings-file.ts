import { readFileSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import type { SettingsFiles } from "../../contract/operations/settings.js"
import type { Settings } from "../../contract/settings.js"
import { decodeText } from "../../core/decode.js"
import { EarshotError, errorCode, errorMessage } from "../../core/errors.js"
import { SETTINGS_FILE } from "./location.js"
import { parseSettings } from "./parse-settings.js"

/** The settings file, which is optional and may be edited at any moment. */
export class SettingsFile {
  private lastSeen: string | undefined
  /** The files that it names, as they were when it was last read. */
  private readonly beside = new Map<string, string>()

  constructor(readonly path: string) {}

  /** Whether the file has changed since this was last asked. Cheap enough to ask before every call. */
  hasChanged(): boolean {
    const now = stampOf(this.path)
    const hasChanged = now !== this.lastSeen || [...this.beside].some(([path, stamp]) => stampOf(path) !== stamp)
    this.lastSeen = now
    if (hasChanged) this.beside.clear()
    return hasChanged
  }

  /** Makes the next `hasChanged` say yes. */
  invalidate(): void {
    this.lastSeen = undefined
  }

  async read(): Promise<Settings> {
    return (await this.readWithFiles()).settings
  }

  async readWithFiles(): Promise<{ settings: Settings; files: SettingsFiles }> {
    const text = this.text()
    const files: SettingsFiles = { [SETTINGS_FILE]: text }
    const settings = await parseSettings(text, this.path, (name) => {
      const path = join(dirname(this.path), name)
      this.beside.set(path, stampOf(path))
      files[name] = decodeText(readFileSync(path), "it")
      return files[name]
    })
    return { settings, files }
  }

  private text(): string {
    try {
      return decodeText(readFileSync(this.path), "it")
    } catch (cause) {
      if (errorCode(cause) === "ENOENT") return ""
      const hint = cause instanceof EarshotError ? cause.hint : undefined
      throw new EarshotError("invalid_settings", `${this.path} can't be read: ${errorMessage(cause)}`, hint)
    }
  }
}

function stampOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false })
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeNs}`
}
