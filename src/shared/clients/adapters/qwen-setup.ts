import { createHash } from "node:crypto"
import { join } from "node:path"
import type { HookSignal } from "../adapter.js"
import { dig, textOf } from "../loose-json.js"
import type { ClientSetup, SetupContext } from "../setup/client-setup.js"
import type { Entry } from "../setup/edit.js"
import { readJsonWithComments } from "../setup/json-entries.js"
import { allowEntries, hookCommand, hookEntry, serverCommand, serverEntry, untrustedFolder } from "./common/settings.js"
import { isTrusted } from "./gemini-setup.js"
import { configFolder, EDITING_TOOLS, EVENTS } from "./qwen.js"
import { INPUT_FILE_PREFIX, inputFileSetting, settingsFileIn } from "./qwen-waking.js"

export const qwenSetup: ClientSetup = {
  // The one that is tested. In 0.24.4 the prompt hook also followed tool calls, and PreToolUse followed the dialog.
  lowestVersion: "0.35.1",
  settingsEdits(context) {
    const guardedTools = `^(${[...EDITING_TOOLS, "mcp__earshot__msg_read", "mcp__earshot__msg_pull"].join("|")})$`
    // The hook of a first prompt may wait ten seconds for the MCP server, and a hook that times out is not read.
    const hookFor = (event?: HookSignal["event"]) => [
      { type: "command", command: hookCommand(context, event), timeout: 30 },
    ]
    return [
      {
        file: settingsFileIn(context.worktree),
        what: "the MCP server, hooks, a file for wakes, and permission for the messaging tools",
        json: [
          serverEntry(["mcpServers", "earshot"], { ...serverCommand(context), alwaysLoadTools: true }),
          ...Object.entries(EVENTS).map(([name, event]) => hookEntry("qwen", name, hookFor(event))),
          hookEntry("qwen", "PreToolUse", hookFor(), guardedTools),
          hookEntry("qwen", "Notification", hookFor(), "idle_prompt"),
          ...allowEntries(["permissions", "allow"], "mcp__earshot__"),
          ...(usersInputFile(context) ? [] : [inputFileEntry(context)]),
        ],
      },
    ]
  },

  async checkSetup(context) {
    const { worktree, env } = context
    const home = configFolder(env)
    const approvalOf = (file: string, ...path: string[]) => {
      const approvals = readJsonWithComments(join(home, file))
      // On Windows the folders are in lower case.
      return dig(dig(approvals, worktree) ?? dig(approvals, worktree.toLowerCase()), ...path, "status")
    }
    const [hooks, server] = [approvalOf("hookApprovals.json"), approvalOf("mcpApprovals.json", "earshot")]
    // Where it asks about folders, which it doesn't by default, that question takes the place of the one about hooks.
    const asksAboutFolders = dig(
      readJsonWithComments(join(home, "settings.json")),
      "security",
      "folderTrust",
      "enabled",
    )
    const noHooks = findSetting(context, "disableAllHooks")
    const ownFile = usersInputFile(context)
    return [
      asksAboutFolders === true && !isTrusted(worktree, home) && untrustedFolder("qwen"),
      (!server || !(hooks || asksAboutFolders)) && {
        check: "trust",
        problem: `you have not approved earshot's ${server ? "hooks" : "MCP server"} in this folder yet`,
        fix: "Start qwen here, and approve what it asks about.",
      },
      server === "rejected" && {
        check: "trust",
        problem: "you have rejected earshot's MCP server in this folder",
        fix: "Run qwen mcp approve earshot here.",
      },
      hooks === "rejected" && {
        check: "hooks",
        problem: "you have rejected the hooks of this folder",
        fix: `Take the folder out of ${join(home, "hookApprovals.json")}, and start qwen here.`,
      },
      noHooks?.value === true && {
        check: "hooks",
        problem: "disableAllHooks is on",
        fix: `Take it out of ${noHooks.file}.`,
      },
      ownFile && {
        check: "wake",
        problem: "dualOutput.inputFile is another program's, so it sees mail only at its next turn",
        fix: `To have it woken, take that out of ${ownFile.file} and run earshot connect qwen.`,
        isByChoice: true,
      },
    ]
  },

  // These add to the user's own permissions, where --approval-mode would replace the mode.
  workerArgs: (commands) => ["--allowed-tools", "Edit(./**)", ...commands.map((command) => `Bash(${command} *)`)],
}

const isOurInputFile = (value: unknown) => textOf(value)?.includes(INPUT_FILE_PREFIX) ?? false

function inputFileEntry({ worktree, env }: SetupContext): Entry {
  const project = createHash("sha256").update(worktree).digest("hex").slice(0, 12)
  return { path: ["dualOutput", "inputFile"], value: inputFileSetting(project, env), isOurs: isOurInputFile }
}

/** Qwen Code watches only one file, and ours would take the place of the user's. */
function usersInputFile(context: SetupContext) {
  const found = findSetting(context, "dualOutput", "inputFile")
  return isOurInputFile(found?.value) ? undefined : found
}

/** The project's setting, or else the user's. */
function findSetting({ worktree, env }: SetupContext, ...path: string[]) {
  return [settingsFileIn(worktree), join(configFolder(env), "settings.json")]
    .map((file) => ({ file, value: dig(readJsonWithComments(file), ...path) }))
    .find(({ value }) => value !== undefined)
}
