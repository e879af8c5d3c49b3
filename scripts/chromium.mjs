import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { chromium } from "playwright-core"

/** The system's own, since playwright-core brings none. */
export function launchChromium() {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => [join(folder, "chromium"), join(folder, "chromium-browser")])
    .find((path) => existsSync(path))
  if (!executablePath) throw new Error("This needs Chromium on PATH: apt install chromium")
  return chromium.launch({ executablePath })
}
