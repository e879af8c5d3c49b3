import { dirname, join } from "node:path"
import { isWithin } from "../../../core/paths.js"
import { isWindows } from "../../../core/system/platform.js"
import { homeOf } from "../../../core/user-paths.js"
import type { HookSignal } from "../adapter.js"
import { dig } from "../loose-json.js"
import type { ClientSetup } from "../setup/client-setup.js"
import { readJsonWithComments } from "../setup/json-entries.js"
import { allowEntries, hookCommand, hookEntry, serverCommand, serverEntry, untrustedFolder } from "./common/settings.js"
import { DELEGATING_TOOL, EDITING_TOOLS, EVENTS } from "./gemini.js"

export const geminiSetup: ClientSetup = {
  // The first to show a rate limit beside its spinner, which is the only sign of one.
  lowestVersion: "0.68.0",
  settingsEdits(context) {
    const guardedTools = `^(${[DELEGATING_TOOL, ...EDITING_TOOLS].join("|")})$`
    const hookFor = (event: HookSignal["event"]) => ({
      type: "command",
      name: "earshot",
      command: hookCommand(context, event),
      timeout: 15_000,
    })
    return [
      {
        file: join(context.worktree, ".gemini", "settings.json"),
        what: "the MCP server, hooks, and permission for the messaging tools",
        json: [
          serverEntry(["mcpServers", "earshot"], serverCommand(context)),
          ...Object.entries(EVENTS).map(([name, event]) => hookEntry("gemini", name, [hookFor(event)])),
          hookEntry("gemini", "BeforeTool", [hookFor("beforeEdit")], guardedTools),
          ...allowEntries(["tools", "allowed"], "mcp_earshot_"),
        ],
      },
    ]
  },

  async checkSetup({ worktree, env }) {
    const home = join(env.GEMINI_CLI_HOME || homeOf(env), ".gemini")
    const settings = readJsonWithComments(join(home, "settings.json"))
    const needsTrust = dig(settings, "security", "folderTrust", "enabled") !== false
    return [
      needsTrust && !isTrusted(worktree, home) && untrustedFolder("gemini"),
      dig(settings, "hooksConfig", "enabled") === false && {
        check: "hooks",
        problem: "hooksConfig.enabled is off",
        fix: `Take that out of ${join(home, "settings.json")}.`,
      },
      !env.TMUX && {
        check: "wake",
        problem: "outside tmux it sees mail only at its next turn",
        fix: `To have it woken, start it in tmux${isWindows() ? ", which on Windows needs WSL" : ""}.`,
        isByChoice: true,
      },
    ]
  },

  workerArgs: () => ["--approval-mode", "auto_edit"],
  // --allowed-tools would deny every other command without asking, and replace the permission for earshot's tools.
  asksBeforeCommands: true,
}

/** By the list in the client's own folder, `home`. Qwen Code keeps the same list. */
export function isTrusted(worktree: string, home: string): boolean {
  return Object.entries(readJsonWithComments(join(home, "trustedFolders.json")) ?? {})
    .flatMap(([folder, level]) => ({ TRUST_FOLDER: [folder], TRUST_PARENT: [dirname(folder)] })[String(level)] ?? [])
    .some((folder) => isWithin(folder, worktree))
}
