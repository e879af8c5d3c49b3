import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import type { Caller, Input } from "../../contract/operations.js"
import { httpStatusOf, toFailure } from "../../core/errors.js"
import { dropboxIn, writeToDropbox } from "./dropbox.js"
import { resolveRef, type Sender, withReport } from "./refs.js"

/** Wraps a caller to add what only the caller's own process has: files, commits and its environment. */
export function withLocalContext(caller: Caller, sender: Sender): Caller {
  return {
    async call(name, input, options) {
      if (name === "send")
        return send(input as OutgoingMessage, sender, (envelope) =>
          caller.call(name, envelope as typeof input, options),
        )
      const startsProgram = name === "createWorktree" || name === "restart"
      if (!startsProgram || localStateFolder(sender) === null) return caller.call(name, input, options)
      return caller.call(name, withEnvironment(input as Input<"createWorktree">) as typeof input, options)
    },
  }
}

/** A message as its sender writes it. */
export type OutgoingMessage = Input<"send"> & {
  /** Text to file in the dropbox. That file becomes the `ref`, and the default kind is then `ingest`. */
  report?: string
}

async function send<Result>(
  { report, ...envelope }: OutgoingMessage,
  sender: Sender,
  post: (envelope: Input<"send">) => Promise<Result>,
): Promise<Result> {
  if (report === undefined) return post(resolveRef(envelope, sender))
  const folder = localStateFolder(sender)
  if (folder === null) return post(withReport(envelope, report))

  let file = { name: "", path: "", isNew: false }
  const message = withReport(envelope, report, (name, text) => {
    const path = join(dropboxIn(folder), name)
    file = { name, path, isNew: !existsSync(path) }
    writeToDropbox(folder, name, text)
    return path
  })
  const receipt = await post(message).catch((cause) => {
    // A refused message doesn't refer to the file, so `erase` could never find it.
    const isRefused = httpStatusOf(toFailure(cause)) < 500
    if (isRefused && file.isNew) rmSync(file.path, { force: true })
    throw cause
  })
  // A concurrent send of the same report may have been refused, and have removed the file.
  if (!existsSync(file.path)) writeToDropbox(folder, file.name, report)
  return receipt
}

function localStateFolder({ stateFolder, isGuest }: Sender): string | null {
  return isGuest ? null : stateFolder
}

/**
 * Lets a program start in this process's environment. A command may never read, so it gets a short wait.
 */
function withEnvironment(input: Input<"createWorktree">): Input<"createWorktree"> {
  const env = input.env ?? (process.env as Record<string, string>)
  return { ...input, env, wait: input.wait ?? (input.command ? "5s" : "40s") }
}
