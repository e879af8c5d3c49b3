import { mkdirSync, readFileSync, realpathSync, rmSync, unlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { ensureBuilt, ensureInstalled, npm, root } from "./project.mjs"

// `npm install --global GIT-URL` prepares its temporary clone with a second npm, which inherits --global. That one puts
// a link to the clone in place of the half-installed package, so the install loses its dependencies and, once the clone
// is deleted, everything else. Where that has happened, we put back a real folder with the dependencies in it.

const { name, dependencies, optionalDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"))

function strayGlobalLink() {
  const { _PACOTE_NO_PREPARE_: isPreparingClone, npm_config_global_prefix: prefix } = process.env
  if (!isPreparingClone || !prefix) return null
  const path = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name)
  try {
    return realpathSync(path) === realpathSync(root) ? path : null
  } catch {
    return null
  }
}

function replaceWithFolder(link) {
  unlinkSync(link)
  mkdirSync(link)
}

/** The first npm then unpacks the package itself there, and runs the dependencies' install scripts. */
function installDependenciesIn(folder) {
  rmSync(join(folder, "node_modules"), { recursive: true, force: true })
  writeFileSync(join(folder, "package.json"), JSON.stringify({ dependencies, optionalDependencies }))
  npm(folder, "install", "--ignore-scripts", "--no-package-lock")
}

const stray = strayGlobalLink()
if (stray) replaceWithFolder(stray)
ensureInstalled()
ensureBuilt()
if (stray) installDependenciesIn(stray)
