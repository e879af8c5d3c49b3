import type { HookResult, Signal } from "../../contract/signal.js"
import { SECOND } from "../../core/duration.js"
import { uniqueKey } from "../../core/ids.js"
import { readHubFile } from "../../shared/local/hub-file.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { BatchingCaller } from "../sdk/batching-caller.js"
import { HubConnection } from "../sdk/hub-connection.js"
import { type HubFinder, hubOfFolder } from "../sdk/hub-finder.js"
import { oneShotTransport } from "../sdk/one-shot-transport.js"
import { toRemoteSignal, windowId } from "./remote-signal.js"

/** A hook's way to its hub, whether that is on this machine or another. */
export interface HubClient {
  /** Null if there was no need to tell. */
  send(signal: Signal): Promise<HookResult | null>
  listen(signal: Signal, isFallback: boolean, until: AbortSignal): Promise<{ pointer: string | null }>
  ack(member: string, ids: string[]): Promise<unknown>
}

export function createHubClient(location: TeamLocation): HubClient {
  const finder = hubOfFolder(location)
  const hub = callerAs(finder)
  const confirm: HubClient["ack"] = (member, ids) => callerAs(finder, member).call("ack", { ids })
  if (finder.joinedFrom) {
    return {
      ack: confirm,
      send: (signal) => hub.call("remoteHook", { signal: toRemoteSignal(signal, location), reader: uniqueKey() }),
      listen({ windows: [first] }, isFallback, signal) {
        const window = windowId({ process: first?.process ?? null })
        return hub.call("remoteListen", { window, isFallback, wait: true }, { signal })
      },
    }
  }
  return {
    ack: confirm,
    async send(signal) {
      // The next hub will see for itself that the process has gone.
      const isNoNews = signal.event === "end" && signal.windows.every(({ process }) => process)
      if (isNoNews && !readHubFile(location.dir)) return null
      return hub.call("hook", { signal, root: location.root, reader: uniqueKey() })
    },
    listen({ client, nativeId, windows }, isFallback, signal) {
      const session = { client, pid: windows[0]?.process?.pid, id: nativeId }
      return hub.call("listen", { session, isFallback, wait: true }, { signal })
    },
  }
}

function callerAs(finder: HubFinder, as?: string): BatchingCaller {
  return new BatchingCaller(
    new HubConnection({ finder, transport: oneShotTransport(finder), as, via: "script", retryFor: SECOND }),
  )
}
