import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import { EarshotError } from "../core/errors.js"
import { homeFolder } from "../sdk/home-folder.js"
import { locateTeam, SETTINGS_FILE } from "../team/location.js"
import { SettingsFile } from "../team/settings-file.js"
import type { SettingsFiles } from "../team/settings-operations.schema.js"

/** A settings file, checked, with the files that it names. */
export async function settingsToApply(given: string | undefined): Promise<SettingsFiles> {
  const path =
    given === undefined
      ? join(locateTeam(homeFolder(process.cwd(), process.env), process.env).root, SETTINGS_FILE)
      : resolve(given)
  if (!existsSync(path)) throw new EarshotError("not_found", `there is no ${path}.`, "earshot init writes one.")
  return (await new SettingsFile(path).readWithFiles()).files
}
