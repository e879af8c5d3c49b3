import { join } from "node:path"
import { mergeIntoJsonFile } from "../files.js"
import { type Driver, MADE_UP_KEY } from "./driver.js"

export const qwen: Driver = {
  command: "qwen",
  traits: {
    contextShare: 0.06,
    asking: (question) => ({ tool: "ask_user_question", args: { questions: [{ ...question, multiSelect: false }] } }),
    forkArgs: ["--continue", "--fork-session"],
    escapesFirstMessage: true,
  },
  dialect: {
    compactionPrompt: /<state_snapshot>/,
    toolCall(reply) {
      if ("shell" in reply) return { name: "run_shell_command", args: { command: reply.shell } }
      if ("mcp" in reply) return { name: `mcp__earshot__${reply.mcp}`, args: reply.args ?? {} }
      if ("edit" in reply) return { name: "write_file", args: { file_path: reply.edit, content: reply.content } }
      if ("delegate" in reply)
        return {
          name: "agent",
          args: { description: "A chore", prompt: reply.delegate, subagent_type: "general-purpose" },
        }
      return { name: reply.tool, args: reply.args }
    },
  },

  configure({ sandbox, permissions }) {
    mergeIntoJsonFile(join(sandbox.home, ".qwen", "settings.json"), {
      security: { auth: { selectedType: "openai" } },
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      // Both make requests after a turn that look like the conversation's own.
      ui: { enableFollowupSuggestions: false },
      memory: { enableManagedAutoMemory: false },
      model: { generationConfig: { contextWindowSize: 1_000_000 } },
      tools: { approvalMode: "default" },
      permissions: { allow: permissions === "approved" ? ["Bash", "Edit", "Agent"] : [] },
    })
  },

  // By default it trusts every folder, and asks only about hooks and servers.
  trustFolder() {},

  environment: ({ modelUrl }) => ({
    OPENAI_BASE_URL: `${modelUrl}/v1`,
    OPENAI_API_KEY: MADE_UP_KEY,
    OPENAI_MODEL: "qwen3-coder-plus",
  }),
  headlessArgs: (prompt) => ["-p", prompt],
  resumeLatestArgs: ["--continue"],
  slashCommands: { compact: "/compress", clear: "/clear", quit: "/quit" },
  screens: {
    working: /esc to cancel\)/,
    dialog: /Waiting for user confirmation/,
    compacted: /Chat history compressed/,
  },
  // The cursor is a space of no width.
  draftOn: (screen) =>
    [...screen.matchAll(/─\n *[>*] ([^─]*)\n *─/g)].at(-1)?.[1]?.replace(/Type your message.*|\u200b/g, ""),
  hookTrust: { prompt: /Untrusted MCP server in/, acceptKeys: ["Enter"], nextPrompt: /Untrusted hooks in/ },
}
