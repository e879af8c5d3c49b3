import { join } from "node:path"
import { fileURLToPath } from "node:url"
import type { Dialog, Window } from "../../../contract/signal.js"
import { asText } from "../../../core/json.js"
import { homeOf } from "../../../core/user-paths.js"
import { callInHook, describeArguments } from "../activity.js"
import type { Adapter, Environment } from "../adapter.js"
import { dig, textOf } from "../loose-json.js"
import { lastingArgs } from "./common/arguments.js"
import { describeWindow, processNamedBy } from "./common/client-process.js"
import { describeQuestions, permissionDialog, questionDialog } from "./common/dialogs.js"
import { formatPluginOutput, parsePluginHook } from "./common/plugin-input.js"

// Pi has extensions instead of hooks. pi-extension.js passes its events to `earshot hook pi`, by earshot's own names
// for them. It also sets EARSHOT_PI_PID and EARSHOT_PI_SESSION, which all that Pi starts inherits.

/** These ask nothing themselves, so a dialog during their call is an extension's, which guards them. */
const OWN_TOOLS = /^(bash|powershell|read|edit|write|grep|find|ls|mcp__.*)$/

export const pi: Adapter = {
  name: "pi",
  title: "Pi",
  // Pi cuts an MCP result at 20 KiB, and a command's output at 2,000 lines.
  textCap: { bytes: 20_000, lines: 1900 },

  // Unlike --session, --session-id also opens a conversation that had no turn yet, and so has no file.
  resumeArgs: (given, { conversation }) => [
    ...lastingArgs(
      given.map((word) => (word === "-xt" ? "--exclude-tools" : word)),
      {
        flags: /^(-[acr]|--(approve|continue|no-.*|offline|resume|verbose))$/,
        once: /^(-[cr]|--(continue|fork|resume|session(-id)?))$/,
        lists: /^$/,
      },
    ),
    ...(conversation === null ? [] : ["--session-id", conversation]),
  ],
  succeedsOnSignal: true,

  sessionVariables: /^(EARSHOT_PI_(PID|SESSION)|PI_(CODING_AGENT|SESSION_(ID|FILE)|PROVIDER|MODEL|REASONING_LEVEL))$/,
  shellSession({ EARSHOT_PI_PID: pid, EARSHOT_PI_SESSION: own, PI_SESSION_ID: id }) {
    if (!pid) return id ? { id } : undefined
    return { pid: Number.parseInt(pid, 10) || undefined, isSubagent: id !== undefined && id !== own }
  },

  // Only earshot's extension calls the hook and adds the server, and it checks which program has loaded it.
  ownsHook: () => true,
  ownsServer: () => true,

  parseHook: (input, env) =>
    parsePluginHook(input, {
      windows: [windowFrom(env)],
      transcript: textOf(input.transcript),
      files: typeof input.path === "string" ? [expandPath(input.path, env)] : undefined,
      call: callInHook(input),
      dialog: input.dialog ? dialogOf(input.dialog) : undefined,
    }),
  formatHookOutput: formatPluginOutput,
  serverWindows: (_, env) => [windowFrom(env)],

  loadStepReader: async () => (await import("./pi-steps.js")).readSteps,
  loadUsageReader: async () => (await import("./pi-usage.js")).readUsage,

  wakeRoute: "its extension",
}

function windowFrom(env: Environment): Window {
  return describeWindow(processNamedBy(env.EARSHOT_PI_PID), env, env.EARSHOT_HEADLESS === "1")
}

/** Pi's tools also take a path from `~`, and a file URL. */
export function expandPath(path: string, env: Environment): string {
  if (path.startsWith("file://")) return fileURLToPath(path)
  return /^~([\\/]|$)/.test(path) ? join(homeOf(env), path.slice(1)) : path
}

/** `shown` has the kind and title of an extension's dialog, and the tool call during which it opened, if any. */
function dialogOf(shown: unknown): Dialog {
  const [kind, title, tool, args] = ["kind", "title", "tool", "args"].map((field) => dig(shown, field))
  if (tool && (kind === "confirm" || OWN_TOOLS.test(asText(tool))))
    return permissionDialog(tool, textOf(dig(args, "command")) ?? describeArguments(args))
  const questions = dig(args, "questions") ?? (dig(args, "question") && args)
  return questionDialog(tool, (questions && describeQuestions(questions)) || title)
}
