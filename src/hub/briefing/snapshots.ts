import { isUtf8 } from "node:buffer"
import type { Envelope } from "../../contract/envelope.js"
import type { Message } from "../../contract/message.js"
import type { briefingOperations } from "../../contract/operations/briefing.js"
import { sha256 } from "../../core/digest.js"
import { EarshotError } from "../../core/errors.js"
import { MAX_SNAPSHOT_BYTES } from "../../core/limits.js"
import { counted, quoted } from "../../core/text.js"
import { contentOf, requireMessage } from "../mail/messages.js"
import { query } from "../store/query.js"
import type { SnapshotRow } from "../store/tables/briefing.js"
import type { Transaction } from "../store/transaction.js"
import type { Handler } from "../team/context.js"

// A snapshot is the copy of a file that came with a message. It is stored once, under its hash, and can be read only
// through a message that the reader may see.

const insert = query(({ db, team }, p: SnapshotRow) =>
  db
    .insertInto("snapshots")
    .values({ team, hash: p.hash, base64: p.base64 })
    .onConflict((conflict) => conflict.doNothing()),
)

const select = query(({ selectFrom }, p: { hash: string }) =>
  selectFrom("snapshots").select("base64").where("hash", "=", p.hash),
)

export const SNAPSHOT_LIMIT = `the limit of ${counted(MAX_SNAPSHOT_BYTES, "byte")} for a snapshot`

/** Returns the message's `snapshot` field. Of a file that is too large, only the hash and size are kept. */
export async function storeSnapshot(
  tx: Transaction,
  given: NonNullable<Envelope["snapshot"]>,
): Promise<NonNullable<Message["snapshot"]>> {
  const { text, base64, size } = given
  if (text === undefined && base64 === undefined && given.sha256 !== undefined && size !== undefined)
    return { sha256: given.sha256, size, kept: false }
  if ((text === undefined) === (base64 === undefined))
    throw new EarshotError("invalid_input", "a snapshot needs either text or base64, or else sha256 and size.")

  const bytes = text === undefined ? Buffer.from(base64 ?? "", "base64") : Buffer.from(text)
  const hash = sha256(bytes)
  if ((given.sha256 ?? hash) !== hash || (size ?? bytes.length) !== bytes.length)
    throw new EarshotError("invalid_input", "the snapshot doesn't match the sha256 or the size that is given for it.")
  const kept = bytes.length <= MAX_SNAPSHOT_BYTES
  if (kept) await tx.run(insert, { hash, base64: bytes.toString("base64") })
  return { sha256: hash, size: bytes.length, kept }
}

export const snapshotHandler: Handler<typeof briefingOperations.snapshot> = {
  async run(call, { id }) {
    const { ref, snapshot } = contentOf(await requireMessage(call, id))
    if (ref?.type !== "file") {
      const instead = ref ? `Its ref is the ${ref.type} ${quoted(ref.value)}.` : undefined
      throw new EarshotError("not_found", `${id} refers to no file.`, instead)
    }
    if (!snapshot?.kept) {
      const why =
        snapshot && snapshot.size > MAX_SNAPSHOT_BYTES ? `it is past ${SNAPSHOT_LIMIT}` : "its sender gave none"
      throw new EarshotError(
        "not_found",
        `there is no snapshot of ${quoted(ref.value)}, because ${why}.`,
        `Look for it where its sender works.${snapshot ? ` Its SHA-256 was ${snapshot.sha256}.` : ""}`,
      )
    }

    const bytes = Buffer.from((await call.tx.first(select, { hash: snapshot.sha256 }))?.base64 ?? "", "base64")
    if (sha256(bytes) !== snapshot.sha256)
      throw new EarshotError("audit_damaged", `the snapshot of ${id} was changed or removed in the database.`)
    const encoding = isUtf8(bytes) && !bytes.includes(0) ? "utf8" : "base64"
    return {
      path: ref.value,
      sha256: snapshot.sha256,
      size: snapshot.size,
      encoding,
      content: bytes.toString(encoding),
    }
  },
}
