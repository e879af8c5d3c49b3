import { spawnSync } from "node:child_process"
import { createHash } from "node:crypto"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { offline } from "../../scripts/offline.mjs"
import { nodeForClients } from "./harness/node-for-clients.mjs"

function runOrExit(command, args, cwd, env = process.env) {
  const { status, error } = spawnSync(command, args, { cwd, env, stdio: "inherit" })
  if (error) console.error(`Could not run ${command}: ${error.message}`)
  if (status !== 0) process.exit(status ?? 1)
}

/** `finish` does what install scripts would, of which none is run unasked. */
function installPinned(name, finish) {
  // npm leaves out optional packages that want a later Node than the one that runs it.
  const env = { ...process.env, PATH: dirname(nodeForClients()) + delimiter + process.env.PATH }
  const pinned = join(import.meta.dirname, name)
  const stamp = join(pinned, "node_modules", ".installed-from")
  const wanted = createHash("sha256")
    .update(readFileSync(join(pinned, "package.json")))
    .update(readFileSync(join(pinned, "package-lock.json")))
    .digest("hex")
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return

  runOrExit("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"], pinned, env)
  finish?.(pinned)
  writeFileSync(stamp, wanted)
}

/** Installs the pinned clients, then runs Node with these arguments where nothing but loopback can be reached. */
export function runWithClients(args, cwd) {
  if (process.platform !== "linux") {
    console.error("The real clients need Linux: they run in a network namespace.")
    process.exit(1)
  }
  // Only these two need their install scripts, which put the native binary in place.
  installPinned("pinned", (folder) =>
    runOrExit("npm", ["rebuild", "--ignore-scripts=false", "@anthropic-ai/claude-code", "opencode-ai"], folder),
  )
  // OpenClaw finishes its own install when it first starts.
  installPinned("pinned-openclaw")
  runOrExit(...offline([process.execPath, ...args]), cwd)
}
