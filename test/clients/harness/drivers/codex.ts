import { existsSync, lstatSync, readFileSync, readlinkSync, rmSync } from "node:fs"
import { join } from "node:path"
import { writeText } from "../files.js"
import type { Sandbox } from "../sandbox.js"
import { type Driver, MADE_UP_KEY } from "./driver.js"

// By default Codex gives an MCP server one second to start, and then asks the model without that server's tools.
// A script calls a tool whether or not it is listed, so the grace of 0 has Codex wait.
const TOP_LEVEL_KEYS = `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
approval_policy = "on-request"
sandbox_mode = "workspace-write"
mcp_optional_startup_grace_ms = 0
`

const PROVIDER_TABLE = "[model_providers.scripted]"

// With no retries of its own, one failure of the model ends a turn.
const PROVIDER = `
${PROVIDER_TABLE}
name = "Scripted"
wire_api = "responses"
experimental_bearer_token = "${MADE_UP_KEY}"
base_url = ""
request_max_retries = 0
stream_max_retries = 0
`

// Codex runs commands in its sandbox without asking, unless a rule names the program.
const ASKING_RULE = `prefix_rule(pattern = [["touch", "mkdir", "rm", "echo", "node", "earshot"]], decision = "prompt")\n`

export const codex: Driver = {
  command: "codex",
  traits: {
    contextShare: 0.23,
    forkArgs: ["fork", "--last"],
    argsToReachHub: ["-c", "sandbox_workspace_write.network_access=true"],
  },

  configure({ sandbox, permissions }) {
    editConfig(sandbox, (existing) =>
      existing.includes(PROVIDER_TABLE) ? existing : TOP_LEVEL_KEYS + existing + PROVIDER,
    )
    writeText(join(sandbox.home, ".codex", "rules", "harness.rules"), permissions === "ask" ? ASKING_RULE : "")
  },

  selectModel({ sandbox, modelUrl }) {
    editConfig(sandbox, (existing) => existing.replace(/^base_url = .*/m, `base_url = "${modelUrl}/v1"`))
  },

  trustFolder(sandbox, folder) {
    const table = `[projects.${JSON.stringify(folder)}]`
    editConfig(sandbox, (existing) =>
      existing.includes(table) ? existing : `${existing}\n${table}\ntrust_level = "trusted"\n`,
    )
  },

  cleanUp(sandbox) {
    // The daemon's socket is in a fixed system folder, whatever TMPDIR says; only a link to it is in HOME.
    const link = join(sandbox.home, ".codex", "app-server-control", "app-server-control.sock")
    if (!lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) return
    const socket = readlinkSync(link)
    for (const path of [socket, `${socket}.lock`]) rmSync(path, { force: true })
  },

  environment: () => ({}),
  headlessArgs: (prompt) => ["exec", prompt],
  resumeLatestArgs: ["resume", "--last"],
  slashCommands: { compact: "/compact", clear: "/clear", quit: "/quit" },
  screens: {
    // The input box is drawn before the conversation exists; the model's name comes after.
    started: /scripted default/,
    working: /esc to interrupt/,
    dialog: /Would you like to |Allow the .* MCP server/,
    compacted: /Context compacted/,
  },
  draftOn: (screen) =>
    [...screen.matchAll(/^› ?(.*(?:\n {2}\S.*)*)/gm)].at(-1)?.[1]?.replace("Ask Codex to do anything", ""),
  hookTrust: { prompt: /Hooks need review/, acceptKeys: ["Down", "Enter"] },
}

function editConfig(sandbox: Sandbox, edit: (existing: string) => string): void {
  const path = join(sandbox.home, ".codex", "config.toml")
  writeText(path, edit(existsSync(path) ? readFileSync(path, "utf8") : ""))
}
