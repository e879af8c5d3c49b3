import { createHash } from "node:crypto"
import { createReadStream } from "node:fs"
import { realpath, rm, stat } from "node:fs/promises"
import { basename, dirname, isAbsolute, join, normalize } from "node:path"
import { errorCode, errorMessage } from "../../core/errors.js"
import { counted, oneLine } from "../../core/text.js"
import { dropboxIn } from "../../shared/local/dropbox.js"
import { query } from "../store/query.js"
import type { Transaction } from "../store/transaction.js"
import type { PrepareContext } from "../team/context.js"
import { dropUnusedSnapshots, type SentFile } from "./snapshots.js"

// The files of erased messages are listed in the transaction that erases them, and stay listed until they are gone.
// So whichever erase comes next completes one that failed or was cut short.

const IN_A_DROPBOX = /(?:^|\/)dropbox\/(?!.*\/dropbox\/)(.+)$/s

const insert = query(({ db, team }, p: SentFile) =>
  db
    .insertInto("files_to_erase")
    .values({ team, hash: p.hash, path: p.path })
    .onConflict((conflict) => conflict.doNothing()),
)

const selectAll = query(({ db, team }) =>
  db.selectFrom("files_to_erase").select(["hash", "path"]).where("team", "=", team),
)

const remove = query(({ db, team }, p: SentFile) =>
  db.deleteFrom("files_to_erase").where("team", "=", team).where("hash", "=", p.hash).where("path", "=", p.path),
)

export async function listForErasing(tx: Transaction, files: readonly SentFile[]): Promise<void> {
  for (const file of files) await tx.run(insert, asRow(file))
}

/** Returns what is left, and what to do about it. */
export async function eraseListedFiles(services: PrepareContext): Promise<{ problem: string; fix: string } | null> {
  const { listed, inUse, dir } = await services.change(async ({ tx, dir }) => {
    const listed = (await tx.all(selectAll)).map(({ hash, path }): SentFile => ({ hash, path: JSON.parse(path) }))
    return { listed, inUse: await dropUnusedSnapshots(tx, listed), dir }
  })
  const shared = new Set(inUse.map(identityOf))
  const gone: SentFile[] = []
  const faults: string[] = []
  for (const file of listed) {
    try {
      if (!shared.has(identityOf(file))) await removeFromDropbox(dir, file)
      gone.push(file)
    } catch (cause) {
      faults.push(oneLine(errorMessage(cause), 300))
    }
  }
  if (gone.length > 0)
    await services.change(async ({ tx }) => {
      for (const file of gone) await tx.run(remove, asRow(file))
    })
  if (faults.length === 0) return null
  return {
    problem: `${counted(faults.length, "file")} couldn't be removed from the dropbox (${faults[0]})`,
    fix: dir === null ? "Go to the team's repository" : "Let the hub's user read and delete there",
  }
}

/** As JSON, since a path may hold what a database's text can't. */
function asRow({ hash, path }: SentFile): SentFile {
  return { hash, path: JSON.stringify(path) }
}

function identityOf({ hash, path }: SentFile): string {
  return `${hash} ${nameInDropbox(path)}`
}

/** A ref names a file there by its name in the dropbox, or by a path to it, which may be from before the team moved. */
function nameInDropbox(path: string): string {
  const tidy = normalize(path)
  return IN_A_DROPBOX.exec(tidy)?.[1] ?? (isAbsolute(tidy) || tidy.startsWith("../") ? basename(tidy) : tidy)
}

/** Only a file that still is what was sent. */
async function removeFromDropbox(stateFolder: string | null, { path, hash }: SentFile): Promise<void> {
  if (path.includes("\0")) return
  if (stateFolder === null) {
    if (isAbsolute(path) && IN_A_DROPBOX.test(path))
      throw new Error("this hub was not started in the team's repository")
    return
  }
  const dropbox = dropboxIn(stateFolder)
  const file = join(dropbox, nameInDropbox(path))
  try {
    if (!(await stat(file)).isFile()) return
    // A linked folder leads out of the dropbox, to files that are not the hub's to delete.
    const isInside = `${await realpath(dirname(file))}/`.startsWith(`${await realpath(dropbox)}/`)
    if (isInside && (await hashOf(file)) === hash) await rm(file)
  } catch (cause) {
    if (!["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(errorCode(cause))) throw cause
  }
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash("sha256")
  for await (const chunk of createReadStream(file)) hash.update(chunk)
  return hash.digest("hex")
}
