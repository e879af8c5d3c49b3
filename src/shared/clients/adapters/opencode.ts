import { readFileSync } from "node:fs"
import { join } from "node:path"
import type { Window } from "../../../contract/signal.js"
import { isWakeText } from "../../../contract/wording/wake.js"
import { asText } from "../../../core/json.js"
import { packagePath } from "../../../core/package.js"
import { processInfo } from "../../../core/processes.js"
import type { Adapter, Environment, HookSignal } from "../adapter.js"
import { fractionOf, textOf } from "../loose-json.js"
import { denyTakingMail, filesEditedBy, mapEvent } from "./common/hooks.js"
import { MESSAGING_TOOLS } from "./common/settings.js"
import { describeWindow } from "./common/windows.js"

// OpenCode has plugins instead of hooks. Ours, in opencode-plugin.js, passes its events to `earshot hook opencode`.

const EVENTS: Record<string, HookSignal["event"]> = {
  listen: "attach",
  prompt: "prompt",
  tool: "tool",
  beforeEdit: "beforeEdit",
  dialog: "dialog",
  dialogClosed: "dialogClosed",
  stop: "stop",
  halt: "halt",
  compacted: "compacted",
  end: "end",
}

// Only a plugin of the terminal interface can see which conversation is on screen. It runs in another thread.
const SCREEN_PLUGIN = "earshot-screen.js"
const SCREEN_PLUGIN_CODE = `export default {
  id: "earshot",
  async tui({ route, state, lifecycle }) {
    const channel = new BroadcastChannel("earshot")
    channel.onmessage = () => state.ready && channel.postMessage({ id: route.current.params?.sessionID })
    lifecycle?.onDispose(() => channel.close())
  },
}
`

export const opencode: Adapter = {
  name: "opencode",
  title: "OpenCode",
  wakeRoute: "its plugin",

  settingsEdits({ worktree, command, afterToolPrefix }) {
    const text = readFileSync(packagePath("dist", "opencode-plugin.js"), "utf8")
      .replace('["earshot"]', () => JSON.stringify(command))
      .replace("SHORTCUT = []", () => `SHORTCUT = ${JSON.stringify(afterToolPrefix)}`)
      .replace("TOOLS = []", () => `TOOLS = ${JSON.stringify(MESSAGING_TOOLS)}`)
    const what = "the plugin, which adds the MCP server and permission for the messaging tools"
    const folder = join(worktree, ".opencode")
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
        json: [
          {
            path: ["plugin"],
            inList: true,
            value: `./${SCREEN_PLUGIN}`,
            isOurs: (one) => one === `./${SCREEN_PLUGIN}`,
          },
        ],
      },
    ]
  },

  checkSetup: async () => [],

  promptArgs: (pointer) => ["--prompt", pointer],
  firstMessageVia: "hook",

  // Only our plugin calls the hook and adds the server, and it checks which program has loaded it.
  ownsHook: () => true,
  ownsServer: () => true,

  parseHook(input, env) {
    if (input.event === "subagentTool") return denyTakingMail(input.tool, input.args)
    const signal: HookSignal = {
      event: mapEvent(asText(input.event), EVENTS),
      nativeId: textOf(input.session_id),
      windows: [windowFrom(env)],
      files: input.event === "beforeEdit" ? filesEditedBy(input.args) : undefined,
      hasNoRoom: input.hasNoRoom === true,
      isWake: isWakeText(input.prompt),
      lastText: textOf(input.lastText),
      usage: { context: fractionOf(input.tokens, input.contextWindow) },
    }
    return input.event === "listen" ? { listen: signal, isFallback: false } : { signal }
  },

  formatHookOutput: (_, answer) => ("text" in answer ? { text: answer.text, isStale: answer.isStale } : answer),
  serverWindows: (_, env) => [windowFrom(env)],
  toolCaller: ([window]) => ({ client: "opencode", pid: window?.process?.pid }),
}

function windowFrom(env: Environment): Window {
  return describeWindow(processInfo(Number(env.OPENCODE_PID)), env, env.EARSHOT_HEADLESS === "1", [])
}
