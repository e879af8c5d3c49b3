import { join } from "node:path"
import { isRunning } from "../../../core/processes.js"
import { homeOf } from "../../../core/user-paths.js"
import type { Environment } from "../adapter.js"
import { dig, numberOf, readJson } from "../loose-json.js"
import type { ClientSetup } from "../setup/client-setup.js"
import { pluginEdits } from "./opencode-setup.js"

export const kiloSetup: ClientSetup = {
  // The first to call a plugin's `dispose`.
  lowestVersion: "7.3.52",
  settingsEdits: pluginEdits,
  // It asks before most commands, and --auto would allow them all.
  asksBeforeCommands: true,

  checkSetup: async ({ env }) => [
    usesDaemon(env) && {
      check: "wake",
      problem: "its daemon is running, and a window that uses the daemon doesn't join the team",
      fix: "Start it with earshot run kilo, set KILO_NO_DAEMON=1, or run kilo daemon stop.",
    },
  ],
}

function usesDaemon(env: Environment): boolean {
  const file = join(env.XDG_STATE_HOME || join(homeOf(env), ".local", "state"), "kilo", "daemon.json")
  const pid = numberOf(dig(readJson(file), "pid"))
  return !env.KILO_NO_DAEMON && pid > 0 && isRunning(pid)
}
