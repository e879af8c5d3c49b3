import type { Window } from "../../../contract/signal.js"
import { isWakeText } from "../../../contract/wording/wake.js"
import { asText } from "../../../core/json.js"
import type { Adapter, Environment, HookSignal } from "../adapter.js"
import { fractionOf, textOf } from "../loose-json.js"
import { denyTakingMail, type EventMap, filesEditedBy, mapEvent } from "./common/hooks.js"
import { describeWindow, processNamedBy } from "./common/windows.js"
import { opencodeDialogs } from "./opencode-dialogs.js"
import { dialogOf, errorIn } from "./opencode-evidence.js"
import { storePath } from "./opencode-store.js"
import { resumeOpenCode } from "./resuming.js"

// OpenCode has plugins instead of hooks. opencode-plugin.js passes its events to `earshot hook opencode`, by earshot's
// own names for them.

const PASSED_ON = [
  "prompt",
  "tool",
  "beforeEdit",
  "dialog",
  "dialogClosed",
  "retrying",
  "answering",
  "stop",
  "halt",
  "compacted",
  "end",
] as const
const EVENTS: EventMap = { listen: "attach", ...Object.fromEntries(PASSED_ON.map((event) => [event, event])) }

export const opencode: Adapter = {
  name: "opencode",
  title: "OpenCode",
  // OpenCode appends a hook's text to the tool's result, and keeps 50 KB or 2,000 lines. Mail gets about half.
  textCap: { bytes: 20_000, lines: 900 },

  promptArgs: (prompt) => ["--prompt", prompt],
  resumeArgs: resumeOpenCode,
  succeedsOnSignal: true,

  sessionVariables: /^OPENCODE(_PID)?$/,
  shellSession: ({ OPENCODE_PID: pid, EARSHOT_SUBAGENT }) =>
    pid ? { pid: Number.parseInt(pid, 10) || undefined, isSubagent: EARSHOT_SUBAGENT === "1" } : undefined,
  serverCommands: ["serve", "web", "acp"],

  // Only earshot's plugin calls the hook and adds the server, and the plugin checks which program has loaded it.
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
      isAutomatic: input.isAutomatic === true,
      hasBackgroundJob: input.hasBackgroundJob === true,
      wasQuit: typeof input.wasQuit === "boolean" ? input.wasQuit : undefined,
      transcript: storePath(env),
      lastText: textOf(input.lastText),
      dialog: input.request ? dialogOf(input.request) : undefined,
      ...errorIn(input),
      usage: { context: fractionOf(input.tokens, input.contextWindow) },
    }
    return input.event === "listen" ? { signal, listen: "main" } : { signal }
  },

  formatHookOutput: (_, answer) => ("text" in answer ? { text: answer.text, isStale: answer.isStale } : answer),
  dialogs: opencodeDialogs,
  serverWindows: (_, env) => [windowFrom(env)],

  loadStepReader: async () => (await import("./opencode-steps.js")).readSteps,
  loadUsageReader: async () => (await import("./opencode-usage.js")).readUsage,

  wakeRoute: "its plugin",
}

function windowFrom(env: Environment): Window {
  return describeWindow(processNamedBy(env.OPENCODE_PID), env, env.EARSHOT_HEADLESS === "1")
}
