import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import { callerFolder } from "../../agent/sdk/caller-folder.js"
import type { SettingsFiles } from "../../contract/operations/settings.js"
import { EarshotError } from "../../core/errors.js"
import { locateTeam, SETTINGS_FILE } from "../../shared/local/location.js"
import { SettingsFile } from "../../shared/local/settings-file.js"

/** Validates a settings file, and returns its text with that of the files it names. */
export async function settingsToApply(given: string | undefined): Promise<SettingsFiles> {
  const path =
    given === undefined
      ? join(locateTeam(callerFolder(process.cwd(), process.env), process.env).root, SETTINGS_FILE)
      : resolve(given)
  if (!existsSync(path)) throw new EarshotError("not_found", `there is no ${path}.`, "earshot init writes one.")
  return (await new SettingsFile(path).readWithFiles()).files
}
