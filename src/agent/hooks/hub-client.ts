import type { DialogAnswer, DialogRequest } from "../../contract/dialog.js"
import type { ReleaseReason } from "../../contract/events/dialogs.js"
import type { Output } from "../../contract/operations.js"
import type { HookResult, Signal } from "../../contract/signal.js"
import { SECOND } from "../../core/duration.js"
import { uniqueKey } from "../../core/ids.js"
import { processInfo } from "../../core/processes.js"
import { readHubFile } from "../../shared/local/hub-file.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { BatchingCaller } from "../sdk/batching-caller.js"
import { HubConnection } from "../sdk/hub-connection.js"
import { type HubFinder, hubOfFolder } from "../sdk/hub-finder.js"
import { oneShotTransport } from "../sdk/one-shot-transport.js"
import { toRemoteSignal, windowId } from "./remote-signal.js"
import { saveTranscriptPath } from "./remote-transcript.js"

/** The calls that a hook makes, the same for a hub on this machine and on another. */
export interface HubClient {
  /** Null if the signal was not worth starting a hub for. */
  send(signal: Signal): Promise<HookResult | null>
  listen(signal: Signal, isFallback: boolean, until: AbortSignal): Promise<{ pointer: string | null }>
  ack(member: string, ids: string[]): Promise<unknown>
  /** Only for a hub on this machine. The humans of another were never trusted to run commands here. */
  dialogs?: DialogClient
}

export interface DialogClient {
  hold(signal: Signal, request: DialogRequest): Promise<Output<"holdDialog">["held"]>
  awaitAnswer(id: string, until: AbortSignal): Promise<DialogAnswer | null>
  release(id: string, why: ReleaseReason): Promise<void>
}

export function createHubClient(location: TeamLocation): HubClient {
  const finder = hubOfFolder(location)
  const hub = callerAs(finder)
  const ack: HubClient["ack"] = (member, ids) => callerAs(finder, member).call("ack", { ids })
  if (finder.joinedFrom) {
    return {
      ack,
      async send(signal) {
        const result = await hub.call("remoteHook", {
          signal: toRemoteSignal(signal, location.root),
          reader: uniqueKey(),
        })
        if (result.member) saveTranscriptPath(location.dir, signal)
        return result
      },
      listen: ({ windows }, isFallback, signal) =>
        hub.call("remoteListen", { window: windowId(windows[0]), isFallback, wait: true }, { signal }),
    }
  }
  return {
    ack,
    async send(signal) {
      // The next hub will see for itself that the process has gone.
      const isRedundant = signal.event === "end" && signal.windows.every(({ process }) => process)
      if (isRedundant && !readHubFile(location.dir)) return null
      return hub.call("hook", { signal, root: location.root, reader: uniqueKey() })
    },
    listen: (signal, isFallback, until) =>
      hub.call("listen", { session: sessionOf(signal), isFallback, wait: true }, { signal: until }),
    dialogs: {
      async hold(signal, request) {
        const { pid, birth } = processInfo(process.pid) ?? { pid: process.pid, birth: "" }
        const input = { session: sessionOf(signal), hook: { pid, birth }, folder: signal.cwd, request }
        return (await hub.call("holdDialog", input)).held
      },
      awaitAnswer: async (id, signal) => (await hub.call("awaitDialog", { id, wait: true }, { signal })).answer,
      // A hub that misses this sees that the hook has gone.
      release: (id, why) =>
        hub.call("releaseDialog", { id, why }, { isBestEffort: true, signal: AbortSignal.timeout(2 * SECOND) }).then(
          () => {},
          () => {},
        ),
    },
  }
}

function sessionOf({ client, nativeId, windows }: Signal) {
  return { client, pid: windows[0]?.process?.pid, id: nativeId }
}

function callerAs(finder: HubFinder, as?: string): BatchingCaller {
  const transport = oneShotTransport(finder)
  return new BatchingCaller(new HubConnection({ finder, transport, as, via: "script", retryFor: SECOND }))
}
