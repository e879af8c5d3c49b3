import { spawnSync } from "node:child_process"
import { existsSync, readdirSync, statSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

// What `npm start`, `npm test` and an install from git need before they can run. It uses nothing but Node.

export const root = fileURLToPath(new URL("..", import.meta.url))

const modifiedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0

/** Its output goes to standard error, so that `npm start -- status --json` prints one document. */
function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options })
  if (error) throw error
  if (status !== 0) process.exit(status ?? 1)
}

/** Runs npm for the project in `folder`, and keeps its warnings about our own tools from the user. */
export function npm(folder, ...args) {
  // When npm installs this package globally from git, its settings reach us, and would send this install there too.
  const here = ["--global=false", "--location=project", "--prefix=."]
  run("npm", [...args, ...here, "--loglevel=error", "--no-audit", "--no-fund"], {
    cwd: folder,
    shell: process.platform === "win32",
  })
}

export function ensureInstalled() {
  const isCurrent = modifiedAt("node_modules/.package-lock.json") >= modifiedAt("package-lock.json")
  if (isCurrent && existsSync(join(root, "node_modules/esbuild"))) return
  console.error("Installing dependencies…")
  npm(root, "install", "--include=dev", "--ignore-scripts", "--no-save")
}

export function ensureBuilt() {
  const sources = readdirSync(join(root, "src"), { recursive: true }).filter((path) =>
    /(?<!\.test)\.(ts|js|sh)$/.test(path),
  )
  const page = readdirSync(join(root, "ui"), { recursive: true }).map((path) => join("ui", path))
  const inputs = [...sources.map((path) => join("src", path)), ...page, "package-lock.json", "scripts/build.mjs"]
  // The build writes this file last.
  if (modifiedAt("dist/THIRD-PARTY-LICENSES.txt") > Math.max(...inputs.map(modifiedAt))) return
  console.error("Building…")
  run(process.execPath, [join(root, "scripts/build.mjs")])
}
