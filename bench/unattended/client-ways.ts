import { join } from "node:path"
import type { ClientName } from "../../test/clients/harness/client.js"
import { mergeIntoJsonFile, writeText } from "../../test/clients/harness/files.js"
import type { Reply } from "../../test/clients/harness/model/script.js"
import type { Sandbox } from "../../test/clients/harness/sandbox.js"
import { QUESTION } from "./mail.js"

// What it takes to make each client stall.

export const NEEDS_PERMISSION: Reply = { shell: "touch allowed.txt" }

/** Has every client ask before `touch`, while other commands still run at once, and adds the long call's command. */
export function prepareForFaults(sandbox: Sandbox): void {
  const { home } = sandbox
  mergeIntoJsonFile(join(home, ".claude", "settings.json"), { permissions: { ask: ["Bash(touch:*)"] } })
  writeText(join(home, ".codex", "rules", "touch.rules"), 'prefix_rule(pattern = ["touch"], decision = "prompt")\n')
  mergeIntoJsonFile(join(home, ".config", "opencode", "opencode.json"), {
    permission: { bash: { "*": "allow", "touch *": "ask" } },
  })
  writeText(
    join(home, ".gemini", "policies", "touch.toml"),
    '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "ask_user"\npriority = 200\n',
  )
  sandbox.addCommand("slow-tests", ["sh", "-c", 'until [ -e "$0" ]; do sleep 0.5; done'])
}

/** Runs until the file `flag` is there. */
export function longCall(client: ClientName, flag: string): Reply {
  const cmd = `slow-tests ${flag}`
  // Otherwise Codex goes back to its model after ten seconds.
  return client === "codex" ? { tool: "exec_command", args: { cmd, yield_time_ms: 30_000 } } : { shell: cmd }
}

export function questionFor(client: ClientName): Reply {
  const options = ["Name", "Date"].map((label) => ({ label, description: `By ${label}` }))
  const question = { question: QUESTION, header: "Order", options }
  return {
    claude: { tool: "AskUserQuestion", args: { questions: [{ ...question, multiSelect: false }] } },
    // Codex can ask a question only while it plans.
    codex: NEEDS_PERMISSION,
    opencode: { tool: "question", args: { questions: [question] } },
    gemini: { tool: "ask_user", args: { questions: [{ ...question, type: "choice" }] } },
  }[client]
}

/** Gemini CLI retries a server's error without end, so it gets one that it doesn't retry. */
export function turnEndingError(client: ClientName): Reply {
  return client === "gemini" ? { fail: "bad_request" } : { fail: "server" }
}

/** The others take their command for quitting only between turns. */
export const quitsDuringTurn = (client: ClientName) => client === "codex"

/** In Codex's daemon, a turn would outlive the next kill. */
export const argsByHand = (client: ClientName) => (client === "codex" ? ["--no-daemon"] : [])
