import { processInfo } from "../../../core/processes.js"
import type { Adapter, Environment } from "../adapter.js"
import { numberOf } from "../loose-json.js"
import { describeWindow, processNamedBy } from "./common/client-process.js"
import { filesEditedBy } from "./common/hooks.js"
import { formatPluginOutput, parsePluginHook } from "./common/plugin-input.js"
import { opencodeDialogs } from "./opencode-dialogs.js"
import { dialogOf } from "./opencode-evidence.js"
import { storePath } from "./opencode-store.js"
import { resumeOpenCode } from "./resuming.js"

// OpenCode and its forks have plugins instead of hooks. opencode-plugin.js passes their events to `earshot hook`, by
// earshot's own names for them.

/** OpenCode, or a fork that has put its own name in place of OpenCode's in every variable and path. */
export function opencodeFamily(client: Pick<Adapter, "name" | "title" | "sessionVariables">): Adapter {
  const pidIn = (env: Environment) => env[`${client.name.toUpperCase()}_PID`]
  const windowsIn = (env: Environment) => [
    describeWindow(processNamedBy(pidIn(env)), env, env.EARSHOT_HEADLESS === "1"),
  ]

  return {
    ...client,
    // A hook's text is appended to the tool's result, of which 50 KB or 2,000 lines are kept. Mail gets about half.
    textCap: { bytes: 20_000, lines: 900 },

    promptArgs: (prompt) => ["--prompt", prompt],
    resumeArgs: resumeOpenCode,
    succeedsOnSignal: true,

    shellSession(env) {
      const pid = pidIn(env)
      return pid ? { pid: Number.parseInt(pid, 10) || undefined, isSubagent: env.EARSHOT_SUBAGENT === "1" } : undefined
    },
    serverCommands: ["serve", "web", "acp"],

    // Only earshot's plugin calls the hook and adds the server, and the plugin checks which program has loaded it.
    ownsHook: () => true,
    ownsServer: () => true,

    parseHook: (input, env) =>
      parsePluginHook(input, {
        windows: windowsIn(env),
        transcript: storePath(client.name, env),
        files: input.event === "beforeEdit" ? filesEditedBy(input.args) : undefined,
        dialog: input.request ? dialogOf(input.request) : undefined,
      }),

    formatHookOutput(input, answer) {
      if ("pointer" in answer) return { ...answer, agent: agentOnCommandLine(numberOf(input.pid)) }
      return formatPluginOutput(input, answer)
    },
    dialogs: opencodeDialogs(client.title),
    serverWindows: (_, env) => windowsIn(env),

    loadStepReader: async () => (await import("./opencode-steps.js")).readSteps,
    loadUsageReader: async () => (await import("./opencode-usage.js")).readUsage,

    wakeRoute: "its plugin",
  }
}

/** For a wake that begins the first conversation. The plugin can't see this: its arguments are a worker thread's. */
function agentOnCommandLine(pid: number): string | undefined {
  const commandLine = processInfo(pid)?.argv.join("\0") ?? ""
  return /\0--agent[=\0]([^\0]+)/.exec(commandLine)?.[1]
}
