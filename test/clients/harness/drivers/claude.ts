import { join } from "node:path"
import { mergeIntoJsonFile } from "../files.js"
import { type Driver, MADE_UP_KEY } from "./driver.js"

export const claude: Driver = {
  command: "claude",
  traits: {
    contextShare: 0.06,
    asking: (question) => ({ tool: "AskUserQuestion", args: { questions: [{ ...question, multiSelect: false }] } }),
    forkArgs: ["--continue", "--fork-session"],
  },

  configure({ sandbox, permissions }) {
    mergeIntoJsonFile(join(sandbox.home, ".claude.json"), {
      hasCompletedOnboarding: true,
      hasSeenAutoDefaultNudge: true,
      customApiKeyResponses: { approved: [MADE_UP_KEY.slice(-20)] },
    })
    mergeIntoJsonFile(join(sandbox.home, ".claude", "settings.json"), {
      permissions: { defaultMode: "default", allow: permissions === "approved" ? ["Bash", "Edit", "Write"] : [] },
      // Suggestions are requests that look like the conversation's own.
      promptSuggestionEnabled: false,
    })
  },

  trustFolder(sandbox, folder) {
    mergeIntoJsonFile(join(sandbox.home, ".claude.json"), { projects: { [folder]: { hasTrustDialogAccepted: true } } })
  },

  environment: ({ sandbox, modelUrl }) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: MADE_UP_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    // A scripted failure then ends the turn at once.
    CLAUDE_CODE_MAX_RETRIES: "0",
    CLAUDE_CODE_TMPDIR: join(sandbox.root, "tmp"),
  }),

  headlessArgs: (prompt) => ["-p", prompt],
  resumeLatestArgs: ["--continue"],
  slashCommands: { compact: "/compact", clear: "/clear", quit: "/exit" },
  screens: {
    working: /esc to interrupt/,
    dialog: /Do you want to |Would you like to proceed|enter to select|requests your input/,
    compacted: /Compacted/,
  },
  draftOn: (screen) => screen.match(/─\n❯\u00a0([^─]*)\n─/)?.[1]?.replace(/^Try ".*"$/, ""),
}
