import { join } from "node:path"
import { isSamePath } from "../../../core/paths.js"
import { PROXY_VARIABLES } from "../../proxy/proxy-variables.js"
import type { HookSignal } from "../adapter.js"
import { dig, readJson } from "../loose-json.js"
import type { ClientSetup } from "../setup/client-setup.js"
import { codexHome, EVENTS } from "./codex.js"
import { trustHash, trustKey } from "./codex-hook-trust.js"
import { holdingHook } from "./common/dialog-requests.js"
import { hookCommand, hookEntry, MESSAGING_TOOLS, serverCommand, untrustedFolder } from "./common/settings.js"

/** Codex passes hardly any other variable on to an MCP server. One that calls a hub elsewhere needs the proxy. */
const SERVER_VARIABLES = ["EARSHOT_AS", "EARSHOT_DIR", "CODEX_HOME", "TMUX", "TMUX_PANE", ...PROXY_VARIABLES]

export const codexSetup: ClientSetup = {
  lowestVersion: "0.177.3",
  // Each worktree needs its own entry for the server. Hooks are read from the main worktree.
  settingsEdits(context) {
    const { root, worktree } = context
    const { command, args } = serverCommand(context)
    const hookFor = (event: HookSignal["event"]) => ({
      type: "command",
      command: hookCommand(context, event),
      timeout: event === "end" || event === "halt" ? 3 : 15,
      // Zero lifts the limit, so that a long first message keeps its middle.
      ...(event === "prompt" && { additionalContextLimit: 0 }),
    })
    const toml = [
      "[mcp_servers.earshot]",
      `command = ${JSON.stringify(command)}`,
      `args = ${JSON.stringify(args)}`,
      `env_vars = [${SERVER_VARIABLES.map((name) => `"${name}"`).join(", ")}]`,
      ...MESSAGING_TOOLS.map((tool) => `tools.${tool}.approval_mode = "approve"`),
    ]
    const guardedTools = "apply_patch|mcp__earshot__msg_read|mcp__earshot__msg_pull"
    return [
      {
        file: join(worktree, ".codex", "config.toml"),
        what: "the MCP server, and permission for the messaging tools",
        toml,
        table: ["mcp_servers", "earshot"],
      },
      {
        file: join(root, ".codex", "hooks.json"),
        what: "hooks",
        json: [
          ...Object.entries(EVENTS).map(([name, event]) =>
            hookEntry("codex", name, [event === "dialog" ? holdingHook(hookFor(event)) : hookFor(event)]),
          ),
          hookEntry("codex", "PreToolUse", [hookFor("beforeEdit")], guardedTools),
        ],
      },
    ]
  },

  async checkSetup({ root, worktree, env }) {
    const { readToml } = await import("../setup/toml-block.js")
    const configFile = join(codexHome(env), "config.toml")
    const config = readToml(configFile)
    // On Windows, Codex writes a project's path in lower case.
    const isTrusted = Object.keys(dig(config, "projects") ?? {}).some(
      (folder) =>
        dig(config, "projects", folder, "trust_level") === "trusted" &&
        [worktree, root].some((ours) => isSamePath(folder, ours)),
    )
    const file = join(root, ".codex", "hooks.json")
    const isReviewed = (event: string) => {
      const groups = [dig(readJson(file), "hooks", event)].flat()
      const index = groups.findIndex((group) => hookEntry("codex", event, []).isOurs?.(group))
      const state = dig(config, "hooks", "state", trustKey(file, event, index))
      return dig(state, "trusted_hash") === trustHash(event, groups[index]) && dig(state, "enabled") !== false
    }
    return [
      !isTrusted && untrustedFolder("codex"),
      ![...Object.keys(EVENTS), "PreToolUse"].every(isReviewed) && {
        check: "trust",
        problem: "earshot's hooks have not been trusted yet, or have changed since",
        fix: 'Start codex here, and choose "Trust all and continue" when it asks you to review hooks.',
      },
      dig(config, "features", "hooks") === false && {
        check: "hooks",
        problem: "features.hooks is off",
        fix: `Take that out of ${configFile}.`,
      },
    ]
  },
}
