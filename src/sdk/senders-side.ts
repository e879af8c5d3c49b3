import type { Caller, Input } from "./operations.schema.js"
import { type Sender, withRefChecked, withReport } from "./refs.js"

/** Adds to a call what only the caller's own process can know. */
export function onSendersSide(caller: Caller, sender: Sender): Caller {
  return {
    async call(name, input, options) {
      if (name === "send") return caller.call(name, completed(input as Written, sender) as typeof input, options)
      if (name !== "createWorktree" || hubsFolderOf(sender) === null) return caller.call(name, input, options)
      return caller.call(name, withEnvironment(input as Input<"createWorktree">) as typeof input, options)
    },
  }
}

/** A message as its sender writes it. */
export type Written = Input<"send"> & {
  /** A file's text, which is put into the dropbox and becomes the `ref`. The kind is then `ingest` unless given. */
  report?: string
}

export function completed({ report, ...envelope }: Written, sender: Sender): Input<"send"> {
  return report === undefined ? withRefChecked(envelope, sender) : withReport(envelope, report, hubsFolderOf(sender))
}

function hubsFolderOf({ stateFolder, isGuest }: Sender): string | null {
  return isGuest ? null : stateFolder
}

/** The program is started as if from this process. A command may never read its inbox, so it is waited for less. */
function withEnvironment(wish: Input<"createWorktree">): Input<"createWorktree"> {
  const env = wish.env ?? (process.env as Record<string, string>)
  return { ...wish, env, wait: wish.wait ?? (wish.command ? "5s" : "40s") }
}
