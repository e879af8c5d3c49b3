import { existsSync, mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { nodeForClients } from "./node-for-clients.mjs"

const PINNED_COMMANDS = join(import.meta.dirname, "..", "pinned", "node_modules", ".bin")

// Linked one by one, because a system folder may also hold a client that is installed on the machine.
const SYSTEM_BASICS = `awk base64 basename bash cat chmod cp cut date diff dirname echo env false find getconf git grep
  head id kill ln locale ls mkdir mktemp mv pgrep printenv printf ps pwd readlink realpath rm sed seq sh sleep sort stat
  stty tail tee test timeout tmux touch tr true tty uname uniq wc which whoami xargs`.split(/\s+/)

/** Fills `folder` with node and the system's basics, and returns the folders for PATH. */
export function buildSearchPath(folder: string): string[] {
  if (!existsSync(PINNED_COMMANDS)) throw new Error("The pinned clients are missing. Use `npm run test:clients`.")
  mkdirSync(folder)
  symlinkSync(nodeForClients(), join(folder, "node"))
  for (const name of SYSTEM_BASICS) {
    const found = ["/usr/bin", "/bin", "/usr/local/bin"].map((system) => join(system, name)).find(existsSync)
    if (found) symlinkSync(found, join(folder, name))
  }
  return [PINNED_COMMANDS, folder]
}
