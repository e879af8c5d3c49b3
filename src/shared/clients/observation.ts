import { statSync } from "node:fs"
import type { SessionState } from "../../contract/session.js"
import type { Dialog, Signal } from "../../contract/signal.js"
import { orNull } from "../../core/errors.js"

type Failure = Pick<Signal, "error" | "errorKind" | "errorText" | "resetsAt">

/** What a window shows now, which no hook may have said. Whatever is absent is not known. */
export interface Observation {
  state?: SessionState
  /** With `idle`: how the latest turn ended. Default: it was interrupted. */
  ending?: { outcome: "finished" | "interrupted" | "failed" } & Failure & Pick<Signal, "lastText" | "hasBackgroundJob">
  /** With `waiting`: what is asked. */
  dialog?: Dialog
  /** A request to the model has failed, and the client will try again by itself. Null if that is over. */
  retrying?: Failure | null
  /** Any number that changes when the agent shows a sign of life, such as the size of its transcript. */
  progress?: number
}

/** Every turn begins with a hook. A client that is busy after its turn is running its other hooks, or shows a menu. */
export function isCredible(believed: SessionState, { state, dialog }: Observation): boolean {
  return believed !== "idle" || (state === "waiting" && dialog !== undefined)
}

export function transcriptSize(path: string | undefined): number | undefined {
  return path === undefined ? undefined : (orNull(() => statSync(path).size) ?? undefined)
}
