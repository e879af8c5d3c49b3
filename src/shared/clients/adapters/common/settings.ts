import { isRecord } from "../../../../core/json.js"
import { hookLine } from "../../../../core/system/hook-line.js"
import type { HookSignal } from "../../adapter.js"
import type { SetupContext, SetupProblem } from "../../setup/client-setup.js"
import type { Entry } from "../../setup/edit.js"

// Builders for the entries that most clients take in their settings.

/** The tools that `connect` pre-approves. They are listed by name, so that no tool that starts programs is included. */
export const MESSAGING_TOOLS = "msg_send msg_inbox msg_read msg_pull msg_history team task reserve route say".split(" ")

/** The shell command that a hook runs for this event. */
export function hookCommand({ client, command, afterToolPrefix }: SetupContext, event?: HookSignal["event"]): string {
  return hookLine([...(event === "tool" ? afterToolPrefix : []), ...command, "hook", client])
}

export function serverCommand({ client, command: [program, ...args] }: SetupContext) {
  return { command: program, args: [...args, "mcp", "--client", client] }
}

/** One group of hooks under `hooks.EVENT`. */
export function hookEntry(client: string, event: string, hooks: object[], matcher?: string): Entry {
  const ours = new RegExp(`earshot(\\.cjs)?['"]? hook ${client}( --hold| --listen(; exit \\$LASTEXITCODE)?)?$`)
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
  const isOurs = (server: unknown) => isRecord(server) && Array.isArray(server.args) && server.args.includes("--client")
  return { path, value, isOurs }
}

/** Adds each messaging tool, under the client's prefix for it, to the allow list at `path`. */
export function allowEntries(path: string[], prefix: string): Entry[] {
  return MESSAGING_TOOLS.map((tool) => ({ path, inList: true, value: prefix + tool }))
}

export function untrustedFolder(client: string): SetupProblem {
  const fix = `Start ${client} here, and accept its question about the folder.`
  return { check: "trust", problem: "it doesn't trust this folder yet", fix }
}
