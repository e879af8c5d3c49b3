import { join } from "node:path"
import type { ClientSetup } from "../setup/client-setup.js"
import { pluginText } from "./common/plugin-text.js"
import { MESSAGING_TOOLS } from "./common/settings.js"

const SCREEN_PLUGIN = "earshot-screen.js"

/** Also for a fork, whose folder has its own name. */
export const pluginEdits: ClientSetup["settingsEdits"] = (context) => {
  const folder = join(context.worktree, `.${context.client}`)
  const value = `./${SCREEN_PLUGIN}`
  return [
    {
      file: join(folder, "plugins", "earshot.js"),
      what: "the plugin, which adds the MCP server and permission for the messaging tools",
      text: pluginText("opencode-plugin.js", context, { TOOLS: MESSAGING_TOOLS }),
    },
    {
      file: join(folder, SCREEN_PLUGIN),
      what: "a plugin that tells which conversation is on screen",
      text: pluginText("opencode-screen.js", context),
    },
    {
      file: join(folder, "tui.json"),
      what: "the entry that loads that plugin",
      json: [{ path: ["plugin"], inList: true, value, isOurs: (one) => one === value }],
    },
  ]
}

export const opencodeSetup: ClientSetup = {
  // 1.15.13 has every interface that the plugins use, but may not show the answer to a first prompt.
  lowestVersion: "1.17.0",
  settingsEdits: pluginEdits,
}
