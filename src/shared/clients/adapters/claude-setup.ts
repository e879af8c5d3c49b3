import { join, sep } from "node:path"
import { isSamePath, isWithin } from "../../../core/paths.js"
import { isWindows } from "../../../core/system/platform.js"
import { homeOf } from "../../../core/user-paths.js"
import type { Environment } from "../adapter.js"
import { dig, readJson } from "../loose-json.js"
import type { ClientSetup } from "../setup/client-setup.js"
import { EDITING_TOOLS, EVENTS, findInboundBlock, findSetting, hooksFileIn } from "./claude.js"
import { holdingHook } from "./common/dialog-requests.js"
import { allowEntries, hookCommand, hookEntry, serverCommand, serverEntry, untrustedFolder } from "./common/settings.js"

// A wake ends the listening hook. A prompt starts a new one too, since a blocked or interrupted turn has no Stop.
const LISTENS_AT = ["start", "prompt", "stop"]

// The listener wakes by its exit status. PowerShell, which runs hooks where Git Bash is missing, would turn that into 1.
// To Git Bash the variable is empty, which means the same.
const KEEP_STATUS = isWindows() ? "; exit $LASTEXITCODE" : ""

/** On Windows a project is named with forward slashes, and with its drive letter as the terminal happens to spell it. */
function projectKeys(root: string): string[] {
  const key = root.replaceAll(sep, "/")
  return [...new Set([key, key.replace(/^[A-Z]:/, (drive) => drive.toLowerCase())])]
}

const stateFile = (env: Environment) => join(env.CLAUDE_CONFIG_DIR || homeOf(env), ".claude.json")

export const claudeSetup: ClientSetup = {
  lowestVersion: "2.1.358",
  // Linked worktrees use the main worktree's settings.
  settingsEdits(context) {
    const { root, env } = context
    const hook = { type: "command", command: hookCommand(context), timeout: 15 }
    const listener = {
      ...hook,
      command: `${hook.command} --listen${KEEP_STATUS}`,
      asyncRewake: true,
      timeout: 7 * 86_400,
    }
    const server = { type: "stdio", ...serverCommand(context), alwaysLoad: true }
    const guardedTools = [...EDITING_TOOLS, "mcp__earshot__msg_read", "mcp__earshot__msg_pull"].join("|")
    return [
      {
        file: stateFile(env),
        what: "the MCP server",
        json: projectKeys(root).map((key) => serverEntry(["projects", key, "mcpServers", "earshot"], server)),
      },
      {
        file: hooksFileIn(root),
        what: "hooks, and permission for the messaging tools",
        json: [
          ...Object.entries(EVENTS).map(([name, event]) =>
            hookEntry("claude", name, [
              name === "PermissionRequest" ? holdingHook(hook) : { ...hook, command: hookCommand(context, event) },
              ...(LISTENS_AT.includes(event) ? [listener] : []),
            ]),
          ),
          hookEntry("claude", "PreToolUse", [hook], guardedTools),
          hookEntry("claude", "PreToolUse", [{ ...hook, if: "Bash(earshot *)" }], "Bash"),
          ...allowEntries(["permissions", "allow"], "mcp__earshot__"),
        ],
      },
    ]
  },

  async checkSetup({ root, worktree, env }) {
    const projects = dig(readJson(stateFile(env)), "projects")
    const isTrusted = Object.keys(projects ?? {}).some(
      (folder) =>
        dig(projects, folder, "hasTrustDialogAccepted") && (isSamePath(folder, root) || isWithin(folder, worktree)),
    )
    const noHooks = findSetting("disableAllHooks", { env, cwd: worktree, worktree })
    const noWakes = findInboundBlock({ env, cwd: worktree, worktree })
    return [
      !isTrusted && untrustedFolder("claude"),
      noHooks?.value === true && {
        check: "hooks",
        problem: "disableAllHooks is on",
        fix: `Take it out of ${noHooks.file}.`,
      },
      noWakes && {
        check: "wake",
        problem: `crossSessionInbound is ${noWakes.value}, so it sees mail only at its next turn`,
        fix: `To have it woken, set that to accept in ${noWakes.file}.`,
        isByChoice: true,
      },
    ]
  },

  // Rules add to the user's own permission mode, where --permission-mode would replace it. Reading needs none.
  workerArgs: (commands) => ["--allowedTools", "Edit(./**)", ...commands.map((command) => `Bash(${command}:*)`)],
}
