import type { ClientName } from "../../contract/client-names.js"
import type { Adapter, SessionKey } from "./adapter.js"
import { describeWindow, findParent, isStartedBy } from "./adapters/common/client-process.js"
import { formatStandardOutput } from "./adapters/common/hooks.js"

/** The lowest cap of any known client on the text that reaches its model. */
export const STRICTEST_BYTES = 10_000

export type ResolvedAdapter = ReturnType<typeof resolve>

export function withDefaults(adapters: Record<ClientName, Adapter>) {
  const entries = Object.entries(adapters).map(([name, adapter]) => [name, resolve(adapter)])
  return Object.fromEntries(entries) as Record<ClientName, ResolvedAdapter>
}

function resolve(adapter: Adapter) {
  const {
    textCap = { bytes: STRICTEST_BYTES },
    promptArgs = (prompt) => [prompt],
    firstMessageVia = "hook",
    formatHookOutput = formatStandardOutput,
    // An editor may bundle the client under another name, so another parent proves nothing.
    ownsServer = () => isStartedBy(adapter.name) || undefined,
    serverWindows = (_, env) => [describeWindow(findParent(adapter.name), env)],
    toolCaller = ([window]): SessionKey => ({ pid: window?.process?.pid }),
  } = adapter
  return { ...adapter, textCap, promptArgs, firstMessageVia, formatHookOutput, ownsServer, serverWindows, toolCaller }
}
