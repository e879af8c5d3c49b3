import { join } from "node:path"
import { mergeIntoJsonFile, writeText } from "../files.js"
import type { Sandbox } from "../sandbox.js"
import { type Driver, MADE_UP_KEY } from "./driver.js"

// Pi has no subagents, questions or permission dialogs, and its users add them with extensions. The first two are the
// examples that come with it.

const PACKAGE = join(import.meta.dirname, "..", "..", "pinned", "node_modules", "@earendil-works", "pi-coding-agent")
const EXAMPLES = ["subagent", "question.ts"].map((name) => join(PACKAGE, "examples", "extensions", name))

/** models.json can't take an address from a variable, and each window has a model of its own. */
const USERS_EXTENSION = `export default (pi) => {
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }
  pi.registerProvider("scripted", {
    baseUrl: process.env.SCRIPTED_MODEL_URL + "/v1",
    apiKey: "${MADE_UP_KEY}",
    api: "openai-completions",
    models: [{ id: "model", name: "model", reasoning: false, input: ["text"], cost, contextWindow: 200000, maxTokens: 8000 }],
  })
  pi.on("tool_call", async ({ toolName, input }, { ui }) => {
    if (process.env.SCRIPTED_PERMISSIONS !== "ask" || !["bash", "edit", "write"].includes(toolName)) return
    if (!(await ui.confirm("Allow this call?", input.command ?? input.path))) return { block: true, reason: "Refused." }
  })
}
`

export const agentFolder = ({ home }: Sandbox) => join(home, ".pi", "agent")

export const pi: Driver = {
  command: "pi",
  traits: {
    contextShare: 0.3,
    hidesArguments: true,
    asking: ({ question, options }) => ({ tool: "question", args: { question, options } }),
  },

  dialect: {
    compactionPrompt: /The messages above are (a conversation to summarize|NEW conversation|earlier context)/,
    toolCall(reply) {
      if ("shell" in reply) return { name: "bash", args: { command: reply.shell } }
      if ("mcp" in reply) return { name: `mcp__earshot__${reply.mcp}`, args: reply.args ?? {} }
      if ("edit" in reply) return { name: "write", args: { path: reply.edit, content: reply.content } }
      if ("delegate" in reply) return { name: "subagent", args: { agent: "worker", task: reply.delegate } }
      return { name: reply.tool, args: reply.args }
    },
  },

  configure({ sandbox }) {
    const folder = agentFolder(sandbox)
    writeText(join(folder, "extensions", "scripted.js"), USERS_EXTENSION)
    writeText(join(folder, "agents", "worker.md"), "---\nname: worker\ndescription: Does chores\n---\nDo the chore.\n")
    mergeIntoJsonFile(join(folder, "settings.json"), {
      defaultProvider: "scripted",
      defaultModel: "model",
      extensions: EXAMPLES,
      // By default it finds a short conversation too small to compact.
      compaction: { keepRecentTokens: 1 },
    })
  },

  trustFolder: (sandbox, folder) => mergeIntoJsonFile(join(agentFolder(sandbox), "trust.json"), { [folder]: true }),

  environment: ({ modelUrl, permissions }) => ({
    SCRIPTED_MODEL_URL: modelUrl,
    SCRIPTED_PERMISSIONS: permissions,
    PI_OFFLINE: "1",
  }),

  headlessArgs: (prompt) => ["--print", prompt],
  resumeLatestArgs: ["--continue"],
  slashCommands: { compact: "/compact", clear: "/new", quit: "/quit" },
  screens: {
    // It shows its prompt before its extensions have started, and this warning afterwards.
    started: /tmux extended-keys is off/,
    working: /^── . \w+/m,
    dialog: /Allow this call\?|Enter to select/,
    compacted: /Compacted from/,
  },

  // The box lies between the last two rules.
  draftOn: (screen) => /^─.*─\n((?:[^─].*\n|\n)*?)─+\n(?![\s\S]*^─)/m.exec(screen)?.[1],
}
