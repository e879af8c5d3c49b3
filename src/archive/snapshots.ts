import { readFileSync, rmSync } from "node:fs"
import { basename, join } from "node:path"
import { sha256 } from "../core/digest.js"
import { contentOf } from "../mail/messages.js"
import { dropboxIn } from "../sdk/dropbox.js"
import { query } from "../store/query.js"
import type { Transaction } from "../store/transaction.js"

export interface Orphan {
  path: string
  hash: string
}

const selectUser = query(({ db, team }, p: { pattern: string }) =>
  db.selectFrom("messages").select("seq").where("team", "=", team).where("content", "like", p.pattern).limit(1),
)

const remove = query(({ db, team }, p: { hash: string }) =>
  db.deleteFrom("snapshots").where("team", "=", team).where("hash", "=", p.hash),
)

/** `gone` are messages as they were. A file is kept once for all that refer to it, so it goes with the last. */
export async function dropUnusedSnapshots(tx: Transaction, gone: readonly { content: string }[]): Promise<Orphan[]> {
  const orphans: Orphan[] = []
  for (const { snapshot, ref } of gone.map(contentOf)) {
    if (!snapshot?.kept || (await tx.first(selectUser, { pattern: `%"snapshot":{"sha256":"${snapshot.sha256}"%` })))
      continue
    await tx.run(remove, { hash: snapshot.sha256 })
    orphans.push({ path: ref?.value ?? "", hash: snapshot.sha256 })
  }
  return orphans
}

/** Only a file that still is what was sent. */
export function removeFromDropbox(stateFolder: string, { path, hash }: Orphan): void {
  try {
    const file = join(dropboxIn(stateFolder), basename(path))
    if (sha256(readFileSync(file)) === hash) rmSync(file)
  } catch {
    // It was never filed there, or has gone.
  }
}
