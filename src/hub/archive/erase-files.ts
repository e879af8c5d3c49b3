import { createHash } from "node:crypto"
import { createReadStream } from "node:fs"
import { realpath, rm, stat } from "node:fs/promises"
import { basename, dirname, isAbsolute, join, normalize, sep } from "node:path"
import { errorCode, errorMessage } from "../../core/errors.js"
import { isWithin } from "../../core/paths.js"
import { counted, oneLine } from "../../core/text.js"
import { dropboxIn } from "../../shared/local/dropbox.js"
import { query } from "../store/query.js"
import type { Transaction } from "../store/transaction.js"
import type { PrepareContext } from "../team/context.js"
import { dropUnusedSnapshots, type SentFile } from "./snapshots.js"

// A file can't be deleted in a transaction. So the transaction that erases a message queues its file in a table, and
// the row stays until the file is gone. The next erase then completes one that failed or was interrupted.

const IN_A_DROPBOX = /(?:^|\/)dropbox\/(?!.*\/dropbox\/)(.+)$/s

const insert = query(({ db, team }, p: SentFile) =>
  db
    .insertInto("files_to_erase")
    .values({ team, hash: p.hash, path: p.path })
    .onConflict((conflict) => conflict.doNothing()),
)

const selectAll = query(({ selectFrom }) => selectFrom("files_to_erase").select(["hash", "path"]))

const remove = query(({ deleteFrom }, p: SentFile) =>
  deleteFrom("files_to_erase").where("hash", "=", p.hash).where("path", "=", p.path),
)

export async function queueFilesForDeletion(tx: Transaction, files: readonly SentFile[]): Promise<void> {
  for (const file of files) await tx.run(insert, asRow(file))
}

/** Returns null if all files are gone. A file that another message still refers to stays, and leaves the queue. */
export async function deleteQueuedFiles(context: PrepareContext): Promise<{ problem: string; fix: string } | null> {
  const { queued, inUse, dir } = await context.change(async ({ tx, dir }) => {
    const queued = (await tx.all(selectAll)).map(({ hash, path }): SentFile => ({ hash, path: JSON.parse(path) }))
    return { queued, inUse: await dropUnusedSnapshots(tx, queued), dir }
  })
  const shared = new Set(inUse.map(fileKey))
  const gone: SentFile[] = []
  const errors: string[] = []
  for (const file of queued) {
    try {
      if (!shared.has(fileKey(file))) await removeFromDropbox(dir, file)
      gone.push(file)
    } catch (cause) {
      errors.push(oneLine(errorMessage(cause), 300))
    }
  }
  if (gone.length > 0)
    await context.change(async ({ tx }) => {
      for (const file of gone) await tx.run(remove, asRow(file))
    })
  if (errors.length === 0) return null
  return {
    problem: `${counted(errors.length, "file")} couldn't be removed from the dropbox (${errors[0]})`,
    fix: dir === null ? "Go to the team's repository" : "Let the hub's user read and delete there",
  }
}

/** The path is stored as JSON, since it may hold characters that a text column can't. */
function asRow({ hash, path }: SentFile): SentFile {
  return { hash, path: JSON.stringify(path) }
}

function fileKey({ hash, path }: SentFile): string {
  return `${hash} ${nameInDropbox(path)}`
}

/** A ref gives either the name in the dropbox or a path to the file, which may date from before the team moved. */
function nameInDropbox(path: string): string {
  const normalized = normalize(path).replaceAll(sep, "/")
  return (
    IN_A_DROPBOX.exec(normalized)?.[1] ??
    (isAbsolute(normalized) || normalized.startsWith("../") ? basename(normalized) : normalized)
  )
}

/** Deletes the file only if its content is still what was sent. */
async function removeFromDropbox(stateFolder: string | null, { path, hash }: SentFile): Promise<void> {
  if (path.includes("\0")) return
  if (stateFolder === null) {
    if (isAbsolute(path) && IN_A_DROPBOX.test(path.replaceAll(sep, "/")))
      throw new Error("this hub was not started in the team's repository")
    return
  }
  const dropbox = dropboxIn(stateFolder)
  const file = join(dropbox, nameInDropbox(path))
  try {
    if (!(await stat(file)).isFile()) return
    // A symlinked folder may lead out of the dropbox, to files that the hub must not delete.
    const isInside = isWithin(await realpath(dropbox), await realpath(dirname(file)))
    if (isInside && (await hashFile(file)) === hash) await rm(file)
  } catch (cause) {
    if (!["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(errorCode(cause))) throw cause
  }
}

async function hashFile(file: string): Promise<string> {
  const hash = createHash("sha256")
  for await (const chunk of createReadStream(file)) hash.update(chunk)
  return hash.digest("hex")
}
