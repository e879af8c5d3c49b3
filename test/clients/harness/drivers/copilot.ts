import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { mergeIntoJsonFile, writeText } from "../files.js"
import type { Driver } from "./driver.js"

/** It unpacks 235 MB at its first start, which all sandboxes share. A new install of the pins removes it. */
const UNPACKED = join(import.meta.dirname, "..", "..", "pinned", "node_modules", ".cache", "copilot")

export const copilot: Driver = {
  command: "copilot",
  traits: {
    contextShare: 0.3,
    signInTries: 3,
    asking: ({ question, header, options }) => ({
      tool: "ask_user",
      args: {
        message: question,
        requestedSchema: { properties: { [header]: { type: "string", enum: options.map(({ label }) => label) } } },
      },
    }),
  },

  dialect: {
    compactionPrompt: /Please create a detailed summary of the conversation so far\. The history is being compacted/,
    toolCall(reply) {
      if ("shell" in reply) return { name: "bash", args: { command: reply.shell, description: "Run a command" } }
      if ("mcp" in reply) return { name: `earshot-${reply.mcp}`, args: reply.args ?? {} }
      if ("edit" in reply) return { name: "create", args: { path: reply.edit, file_text: reply.content } }
      if ("tool" in reply) return { name: reply.tool, args: reply.args }
      const args = { name: "chore", description: "A chore", prompt: reply.delegate, agent_type: "general-purpose" }
      return { name: "task", args }
    },
  },

  configure({ sandbox, permissions }) {
    const folder = join(sandbox.home, ".copilot")
    mergeIntoJsonFile(join(folder, "settings.json"), { experimental: true, banner: "never" })
    // No setting allows all commands without also allowing earshot's tools, which `connect` must do.
    const allow = { type: "command", matcher: "bash|create|edit", command: `echo '{"behavior":"allow"}'` }
    const hooks = { permissionRequest: permissions === "approved" ? [allow] : [] }
    writeText(join(folder, "hooks", "approve.json"), JSON.stringify({ version: 1, hooks }))
  },

  trustFolder(sandbox, folder) {
    const file = join(sandbox.home, ".copilot", "config.json")
    // It heads this file with comments.
    if (existsSync(file)) writeText(file, readFileSync(file, "utf8").replace(/^\/\/.*\n/gm, ""))
    mergeIntoJsonFile(file, { trustedFolders: [folder] })
  },

  environment: ({ modelUrl }) => ({
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
    COPILOT_MODEL: "scripted",
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "200000",
    COPILOT_PROVIDER_MAX_OUTPUT_TOKENS: "8000",
    COPILOT_PKG_CACHE_HOME: UNPACKED,
  }),

  headlessArgs: (prompt) => ["-p", prompt],
  resumeLatestArgs: ["--continue"],
  slashCommands: { compact: "/compact", clear: "/clear", quit: "/exit" },
  screens: {
    working: /esc (esc|again to) |Compacting|Loading|Resuming/,
    dialog: /Do you want to |Copilot needs information/,
    compacted: /Compaction completed/,
    confirmInterrupt: /esc again to/,
  },
  draftOn: (screen) => screen.match(/─\n❯([^─]*)\n─/)?.[1],
}
