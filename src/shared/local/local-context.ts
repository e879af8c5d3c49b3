import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import type { Caller, Input } from "../../contract/operations.js"
import { httpStatusOf, toFailure } from "../../core/errors.js"
import { dropboxIn, writeToDropbox } from "./dropbox.js"
import { resolveRef, type Sender, withReport } from "./refs.js"

/** Adds to a call what only the caller's own process can know. */
export function withLocalContext(caller: Caller, sender: Sender): Caller {
  return {
    async call(name, input, options) {
      if (name === "send")
        return send(input as OutgoingMessage, sender, (envelope) =>
          caller.call(name, envelope as typeof input, options),
        )
      if (name !== "createWorktree" || hubsFolderOf(sender) === null) return caller.call(name, input, options)
      return caller.call(name, withEnvironment(input as Input<"createWorktree">) as typeof input, options)
    },
  }
}

/** A message as its sender writes it. */
export type OutgoingMessage = Input<"send"> & {
  /** A file's text, which is put into the dropbox and becomes the `ref`. The kind is then `ingest` unless given. */
  report?: string
}

async function send<Result>(
  { report, ...envelope }: OutgoingMessage,
  sender: Sender,
  post: (envelope: Input<"send">) => Promise<Result>,
): Promise<Result> {
  if (report === undefined) return post(resolveRef(envelope, sender))
  const folder = hubsFolderOf(sender)
  if (folder === null) return post(withReport(envelope, report))

  let file = { name: "", path: "", isNew: false }
  const message = withReport(envelope, report, (name, text) => {
    const isNew = !existsSync(join(dropboxIn(folder), name))
    file = { name, isNew, path: writeToDropbox(folder, name, text) }
    return file.path
  })
  const receipt = await post(message).catch((cause) => {
    // No message would refer to the file, so no erase could ever find it.
    const isRefused = httpStatusOf(toFailure(cause)) < 500
    if (isRefused && file.isNew) rmSync(file.path, { force: true })
    throw cause
  })
  // A send of the same report to someone else may have been refused meanwhile.
  if (!existsSync(file.path)) writeToDropbox(folder, file.name, report)
  return receipt
}

function hubsFolderOf({ stateFolder, isGuest }: Sender): string | null {
  return isGuest ? null : stateFolder
}

/** The program is started as if from this process. A command may never read its inbox, so it is waited for less. */
function withEnvironment(wish: Input<"createWorktree">): Input<"createWorktree"> {
  const env = wish.env ?? (process.env as Record<string, string>)
  return { ...wish, env, wait: wish.wait ?? (wish.command ? "5s" : "40s") }
}
