import { join } from "node:path"
import type { ClientSetup } from "../setup/client-setup.js"
import { pluginText } from "./common/plugin-text.js"
import { MESSAGING_TOOLS } from "./common/settings.js"

// Only a plugin of the terminal interface, which runs in another thread, can see which conversation is on screen,
// and whether a signal is what ends OpenCode.
const SCREEN_PLUGIN = "earshot-screen.js"
const SCREEN_PLUGIN_CODE = `export default {
  id: "earshot",
  async tui({ route, state, lifecycle }) {
    const channel = new BroadcastChannel("earshot")
    channel.onmessage = () => state.ready && channel.postMessage({ id: route.current.params?.sessionID })
    const endings = new BroadcastChannel("earshot-signals")
    const signals = ["SIGHUP", "SIGINT", "SIGTERM"]
    const tell = () => endings.postMessage({})
    for (const signal of signals) process.prependListener(signal, tell)
    lifecycle?.onDispose(() => {
      for (const signal of signals) process.off(signal, tell)
      endings.close()
      channel.close()
    })
  },
}
`

export const opencodeSetup: ClientSetup = {
  lowestVersion: "1.19.5",
  settingsEdits(context) {
    const text = pluginText("opencode-plugin.js", context, { TOOLS: MESSAGING_TOOLS })
    const what = "the plugin, which adds the MCP server and permission for the messaging tools"
    const folder = join(context.worktree, ".opencode")
    const value = `./${SCREEN_PLUGIN}`
    return [
      { file: join(folder, "plugins", "earshot.js"), what, text },
      {
        file: join(folder, SCREEN_PLUGIN),
        what: "a plugin that tells which conversation is on screen",
        text: text.slice(0, text.indexOf("\n") + 1) + SCREEN_PLUGIN_CODE,
      },
      {
        file: join(folder, "tui.json"),
        what: "the entry that loads that plugin",
        json: [{ path: ["plugin"], inList: true, value, isOurs: (one) => one === value }],
      },
    ]
  },
}
