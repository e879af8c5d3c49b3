import { isRecord } from "../../../../core/json.js"
import type { HookSignal, SetupContext } from "../../adapter.js"
import type { Entry } from "../../setup/edit.js"

// The entries that Claude Code, Codex and Gemini CLI take in their settings.

/** Allowed by name, so that a tool that starts programs is never allowed by the way. */
export const MESSAGING_TOOLS = [
  "msg_send",
  "msg_inbox",
  "msg_read",
  "msg_pull",
  "msg_history",
  "team",
  "task",
  "reserve",
  "route",
  "say",
]

function shellCommand(words: readonly string[]): string {
  const quote = (word: string) =>
    process.platform === "win32" ? `"${word.replaceAll("\\", "/")}"` : `'${word.replaceAll("'", `'\\''`)}'`
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote(word))).join(" ")
}

/** The command of a client's hook for one of its events. */
export function hookCommandFor(
  client: string,
  { command, afterToolPrefix }: SetupContext,
  event?: HookSignal["event"],
): string {
  return shellCommand([...(event === "tool" ? afterToolPrefix : []), ...command, "hook", client])
}

/** One group of hooks under an event, in the shape that all three share. */
export function hookEntry(client: string, event: string, hooks: object[], matcher?: string): Entry {
  const ours = new RegExp(`earshot(\\.cjs)?['"]? hook ${client}( --listen)?$`)
  const isOurHook = (hook: unknown) => isRecord(hook) && ours.test(String(hook.command))
  return {
    path: ["hooks", event],
    inList: true,
    value: { ...(matcher && { matcher }), hooks },
    isOurs: (group) =>
      isRecord(group) && Array.isArray(group.hooks) && group.hooks.length > 0 && group.hooks.every(isOurHook),
  }
}

export function serverEntry(path: string[], value: object): Entry {
  return {
    path,
    value,
    isOurs: (server) => isRecord(server) && Array.isArray(server.args) && server.args.includes("--client"),
  }
}
