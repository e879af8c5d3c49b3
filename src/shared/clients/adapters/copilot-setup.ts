import { join } from "node:path"
import { isWithin } from "../../../core/paths.js"
import { dig } from "../loose-json.js"
import type { ClientSetup } from "../setup/client-setup.js"
import { pluginText } from "./common/plugin-text.js"
import { hookCommand, hookEntry, MESSAGING_TOOLS, serverCommand, untrustedFolder } from "./common/settings.js"
import { configDir, EDITING_TOOLS, EVENTS, readSettings, whyNoExtension } from "./copilot.js"
import { QUESTION_TOOL } from "./copilot-evidence.js"

// Git usually tracks .github/, so earshot edits only the settings that are meant to be personal, and files of its own.
// The MCP server comes in a plugin, since .github/mcp.json is shared, and is ignored in a project that has .mcp.json.

const PLUGIN_FOLDER = ".github/copilot/earshot"

const MATCHERS: Record<string, string> = { Notification: "permission_prompt|elicitation_dialog" }
const GUARDED_TOOLS = [...EDITING_TOOLS, QUESTION_TOOL, "earshot-msg_read", "earshot-msg_pull"]

/** The name stands in the first line, by which `disconnect` knows the file. */
const manifest = (fields: object) => `${JSON.stringify({ name: "earshot", ...fields }, null, 2).replace("\n ", "")}\n`

export const copilotSetup: ClientSetup = {
  // Its changelog doesn't say since when the log of a conversation has each request's tokens.
  lowestVersion: "1.0.102",
  // AWS has a copilot too.
  versionOutput: /^GitHub Copilot CLI /,

  settingsEdits(context) {
    const { root, worktree, env } = context
    const hook = (event?: (typeof EVENTS)[string]) => [
      { type: "command", command: hookCommand(context, event), timeoutSec: 15 },
    ]
    // A plugin's server starts in the plugin's folder by default.
    const server = { type: "local", ...serverCommand(context), cwd: worktree, tools: ["*"] }
    return [
      {
        file: join(worktree, ".github", "copilot", "settings.local.json"),
        what: "hooks, and the entries that load the plugin",
        json: [
          ...Object.entries(EVENTS).map(([name, event]) => hookEntry("copilot", name, hook(event), MATCHERS[name])),
          hookEntry("copilot", "PreToolUse", hook(), GUARDED_TOOLS.join("|")),
          {
            path: ["extraKnownMarketplaces", "earshot"],
            value: { source: { source: "directory", path: PLUGIN_FOLDER } },
          },
          { path: ["enabledPlugins", "earshot@earshot"], value: true },
        ],
      },
      {
        file: join(worktree, PLUGIN_FOLDER, "plugin.json"),
        what: "a plugin, which adds the MCP server",
        text: manifest({ mcpServers: { earshot: server } }),
      },
      {
        file: join(worktree, PLUGIN_FOLDER, "marketplace.json"),
        what: "the list that names that plugin",
        text: manifest({ owner: { name: "earshot" }, plugins: [{ name: "earshot", source: "./" }] }),
      },
      {
        file: join(worktree, ".github", "extensions", "earshot", "extension.mjs"),
        what: "the extension that wakes it",
        text: pluginText("copilot-extension.js", context),
      },
      {
        file: join(configDir(env), "permissions-config.json"),
        what: "permission for the messaging tools",
        json: MESSAGING_TOOLS.map((toolName) => ({
          path: ["locations", root, "tool_approvals"],
          inList: true,
          value: { kind: "mcp", serverName: "earshot", toolName },
        })),
      },
    ]
  },

  async checkSetup({ root, worktree, env }) {
    const trusted = [dig(readSettings(join(configDir(env), "config.json")), "trustedFolders")].flat()
    const isTrusted = trusted.some((folder) => [root, worktree].some((one) => isWithin(String(folder), one)))
    const inProject = ["settings.local.json", "settings.json"].map((name) => join(worktree, ".github", "copilot", name))
    const noHooks = [...inProject, join(configDir(env), "settings.json")]
      .map((file) => ({ file, value: dig(readSettings(file), "disableAllHooks") }))
      .find(({ value }) => value !== undefined)
    const noWakes = whyNoExtension(env)
    return [
      !isTrusted && untrustedFolder("copilot"),
      noHooks?.value === true && {
        check: "hooks",
        problem: "disableAllHooks is on",
        fix: `Take it out of ${noHooks.file}.`,
      },
      noWakes && {
        check: "wake",
        problem: `${noWakes.problem}, so it sees mail only at its next turn`,
        fix: `To have it woken, ${noWakes.fix}, and start it again.`,
      },
    ]
  },

  // Its own check of paths keeps edits within the folder.
  workerArgs: (commands) =>
    ["write", ...commands.map((one) => `shell(${one}:*)`)].map((rule) => `--allow-tool=${rule}`),
}
