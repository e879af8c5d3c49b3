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
  private lastFingerprint: string | undefined
  /** The fingerprint of each file that the settings name, from when they were last read. */
  private readonly namedFiles = new Map<string, string>()

  constructor(readonly path: string) {}

  /** Whether the settings have changed since the last check. Cheap enough to check before every call. */
  hasChanged(): boolean {
    const now = fingerprintOf(this.path)
    const hasChanged =
      now !== this.lastFingerprint || [...this.namedFiles].some(([path, known]) => fingerprintOf(path) !== known)
    this.lastFingerprint = now
    if (hasChanged) this.namedFiles.clear()
    return hasChanged
  }

  /** Makes the next `hasChanged` return true. */
  invalidate(): void {
    this.lastFingerprint = undefined
  }

  async read(): Promise<Settings> {
    return (await this.readWithFiles()).settings
  }

  async readWithFiles(): Promise<{ settings: Settings; files: SettingsFiles }> {
    const text = this.text()
    const files: SettingsFiles = { [SETTINGS_FILE]: text }
    const settings = await parseSettings(text, this.path, (name) => {
      const path = join(dirname(this.path), name)
      this.namedFiles.set(path, fingerprintOf(path))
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

function fingerprintOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false })
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeNs}`
}
