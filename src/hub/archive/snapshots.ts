import { contentOf } from "../mail/messages.js"
import { query } from "../store/query.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"

export interface SentFile {
  path: string
  hash: string
}

const selectWithFile = query(({ selectFrom }, p: { after: number }) =>
  selectFrom("messages")
    .select(["seq", "content"])
    .where("seq", ">", p.after)
    .where("content", "like", '%"snapshot":{"sha256":%')
    .orderBy("seq")
    .limit(500),
)

const remove = query(({ deleteFrom }, p: { hash: string }) => deleteFrom("snapshots").where("hash", "=", p.hash))

export function filesOf(messages: readonly { content: string }[]): SentFile[] {
  return messages
    .map(contentOf)
    .flatMap(({ snapshot, ref }) => (snapshot && ref ? [{ path: ref.value, hash: snapshot.sha256 }] : []))
}

/** The files that messages still refer to. */
async function filesInUse(tx: ReadTransaction): Promise<SentFile[]> {
  const files: SentFile[] = []
  for (let after: number | undefined = 0; after !== undefined; ) {
    const rows: { seq: number; content: string }[] = await tx.all(selectWithFile, { after })
    files.push(...filesOf(rows))
    after = rows.at(-1)?.seq
  }
  return files
}

/** Messages with the same file share a snapshot, which is deleted with the last of them. Returns the files in use. */
export async function dropUnusedSnapshots(tx: Transaction, released: readonly SentFile[]): Promise<SentFile[]> {
  if (released.length === 0) return []
  const inUse = await filesInUse(tx)
  const used = new Set(inUse.map(({ hash }) => hash))
  for (const { hash } of released) if (!used.has(hash)) await tx.run(remove, { hash })
  return inUse
}
