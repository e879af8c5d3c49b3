import { join } from "node:path"
import { mergeIntoJsonFile, writeText } from "../files.js"
import { type Driver, MADE_UP_KEY } from "./driver.js"

const APPROVAL_POLICY = `[[rule]]
toolName = ["run_shell_command", "write_file"]
decision = "allow"
priority = 100
allowRedirection = true
allowCommandSubstitution = true
`

export const gemini: Driver = {
  command: "gemini",
  traits: {
    contextShare: 0.06,
    asking: (question) => ({
      tool: "ask_user",
      args: { questions: [{ ...question, multiSelect: false, type: "choice" }] },
    }),
    wakeWaitsForDraft: true,
    omitsCompactionUsage: true,
  },

  configure({ sandbox, permissions }) {
    mergeIntoJsonFile(join(sandbox.home, ".gemini", "settings.json"), {
      security: { auth: { selectedType: "gemini-api-key" } },
      model: { name: "gemini-2.5-pro" },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    })
    writeText(
      join(sandbox.home, ".gemini", "policies", "harness.toml"),
      permissions === "approved" ? APPROVAL_POLICY : "",
    )
  },

  trustFolder(sandbox, folder) {
    mergeIntoJsonFile(join(sandbox.home, ".gemini", "trustedFolders.json"), { [folder]: "TRUST_FOLDER" })
  },

  environment: ({ modelUrl }) => ({ GEMINI_API_KEY: MADE_UP_KEY, GOOGLE_GEMINI_BASE_URL: modelUrl }),
  headlessArgs: (prompt) => ["-p", prompt],
  resumeLatestArgs: ["--resume", "latest"],
  slashCommands: { compact: "/compress", clear: "/clear", quit: "/quit" },
  screens: {
    working: /esc to cancel/,
    dialog: /Allow execution of|Apply this change\?|Answer Questions/,
    compacted: /Chat history compressed/,
  },
  draftOn: (screen) =>
    [...screen.matchAll(/^ > (.*(?:\n {3}\S.*)*)/gm)].at(-1)?.[1]?.replace(/Type your message.*/, ""),
}
