import { join } from "node:path"
import { mergeIntoJsonFile } from "../files.js"
import { type Driver, MADE_UP_KEY } from "./driver.js"

/** OpenCode, or a fork that has its settings and screens under another name. */
export const driverFor = (name: string): Driver => ({
  command: name,
  traits: {
    contextShare: 0.3,
    asking: (question) => ({ tool: "question", args: { questions: [{ ...question, multiSelect: false }] } }),
    forkArgs: ["--continue", "--fork"],
  },

  configure({ sandbox, permissions }) {
    const permission = permissions === "approved" ? "allow" : "ask"
    mergeIntoJsonFile(join(sandbox.home, ".config", name, `${name}.json`), {
      model: "scripted/model",
      autoupdate: false,
      // On a busy machine, Kilo asks whether to go on waiting for its first snapshot.
      snapshot: false,
      permission: { bash: permission, edit: permission },
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: "{env:SCRIPTED_MODEL_URL}/v1", apiKey: MADE_UP_KEY },
          models: { model: { limit: { context: 200_000, output: 8000 } } },
        },
      },
    })
  },

  // OpenCode has no notion of a trusted folder.
  trustFolder() {},

  environment: ({ modelUrl }) => ({
    SCRIPTED_MODEL_URL: modelUrl,
    [`${name.toUpperCase()}_DISABLE_MODELS_FETCH`]: "1",
    // With a plugin present, start-up would wait over a minute for a package install.
    npm_config_offline: "true",
  }),

  headlessArgs: (prompt) => ["run", prompt],
  resumeLatestArgs: ["--continue"],
  slashCommands: { compact: "/compact", clear: "/new", quit: "/exit" },
  screens: {
    working: /esc (again to )?interrupt/,
    dialog: /Permission required|esc dismiss/,
    compacted: /Compaction/,
    confirmInterrupt: /esc again to interrupt/,
  },

  draftOn(screen) {
    // The box is the run of barred lines above its lower edge; the last of them names the agent and model.
    const box = screen.match(/((?:^ *┃.*\n)+)^ *┃.*\n *╹/m)?.[1]
    return box?.replace(/^ *┃/gm, "").replace(/Ask anything.*/, "")
  },
})

export const opencode = driverFor("opencode")
