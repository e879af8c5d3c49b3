import { join } from "node:path"
import { mergeIntoJsonFile, writeText } from "../files.js"
import type { Driver } from "./driver.js"
import { driverFor } from "./opencode.js"

const inherited = driverFor("kilo")

export const kilo: Driver = {
  ...inherited,
  environment: (setup) => ({ ...inherited.environment(setup), KILO_TELEMETRY_LEVEL: "off" }),
  denialQuestion: /Tell Kilo what to do differently/,

  // Kilo asks for no trust, but installs a package beside a folder's plugins. Offline it would try that again and again,
  // under a lock, and a run that exits meanwhile holds up the next for a minute. So the package looks installed.
  trustFolder(_, folder) {
    const own = join(folder, ".kilo")
    writeText(join(own, ".gitignore"), ".gitignore\nnode_modules\npackage-lock.json\n")
    writeText(join(own, "node_modules", ".keep"), "")
    mergeIntoJsonFile(join(own, "package-lock.json"), {
      packages: { "": { dependencies: { "@kilocode/plugin": "*" } } },
    })
  },
}
