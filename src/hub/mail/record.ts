import { messageSent, requestOpened } from "../../contract/events/mail.js"
import { taskId } from "../../contract/task.js"
import { randomSalt } from "../../core/digest.js"
import { shortId } from "../../core/ids.js"
import { query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { MessageRow } from "../store/tables/mail.js"
import type { Transaction } from "../store/transaction.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { startDeadline } from "./deadlines.js"
import type { Outgoing, Recorded } from "./draft.js"
import { enqueue } from "./enqueue.js"
import { messageDigest } from "./message-digest.js"
import { findMessage } from "./messages.js"

const addTaskReader = query(({ db, team }, p: { member: number; task: number }) =>
  db
    .insertInto("task_readers")
    .values({ team, member: p.member, task: p.task })
    .onConflict((conflict) => conflict.doNothing()),
)

export async function recordMessage(change: WriteContext, outgoing: Outgoing): Promise<Recorded> {
  return writeMessage(change, outgoing, await planMessage(change.tx, outgoing))
}

/** Stores a planned message, queues it for each recipient, and starts tracking the answer if it needs one. */
export async function writeMessage(change: WriteContext, outgoing: Outgoing, row: MessageRow): Promise<Recorded> {
  const { tx } = change
  const { sender, kind, priority, via } = outgoing
  const { seq, id } = row
  const recipients = [...outgoing.recipients.values()]
  const tags = [...outgoing.tags]

  tx.emit(
    messageSent,
    { actor: sender, message: row },
    {
      kind,
      priority,
      via,
      tags,
      deliveries: recipients.map(({ member, mode }) => ({ to: member.name, mode })),
      digest: messageDigest(row, [...outgoing.recipients.keys()]),
    },
  )
  await tx.insert("messages", [row])
  await tx.insert(
    "tags",
    tags.map((tag) => ({ tag, message: seq })),
  )
  await enqueue(tx, row, recipients)

  // A ref to a task lets the recipients see that task, even if they are guests.
  const { ref } = outgoing.content
  const task = ref?.type === "task" ? taskId.safeParse(ref.value).data : undefined
  if (task !== undefined) for (const { member } of recipients) await tx.run(addTaskReader, { member: member.id, task })
  if (!outgoing.needsAnswer) return { seq, id, deadline: null }

  const asked = outgoing.expected ?? recipients.filter(({ copied }) => !copied).map(({ member }) => member)
  const for_human = asColumn(asked.some(({ human }) => human))
  await tx.insert("requests", [
    {
      message: seq,
      asker: sender.id,
      state: "open",
      deadline: null,
      given_deadline: outgoing.deadline,
      for_human,
      answer: null,
      escalation: null,
    },
  ])
  tx.emit(requestOpened, {}, {})
  const isInStoppedChain = recipients.some((recipient) => recipient.isInStoppedChain && !recipient.copied)
  return {
    seq,
    id,
    deadline: await startDeadline(change, seq, { asker: sender, asked, given: outgoing.deadline, isInStoppedChain }),
  }
}

/** A human's message, and a notice that nothing caused, start a chain without counting as a wake. */
function linkFor({ link, sender }: Outgoing, seq: number): string | null {
  if (link) return JSON.stringify(link)
  return sender.human || sender.id === SYSTEM_MEMBER.id ? JSON.stringify({ chain: seq, depth: 0, message: 0 }) : null
}

/**
 * An id is drawn at random and not looked up. If it is taken, the unique index fails the batch, and only the rerun
 * checks. Ids get longer as the log grows, so that fewer than one in 2,000 collide.
 */
async function drawId(tx: Transaction): Promise<string> {
  const { seq } = tx.head
  const id = shortId(seq < 130_000 ? 6 : seq < 3_500_000 ? 7 : 8)
  return tx.isRerun && (await findMessage(tx, id)) ? drawId(tx) : id
}

/** The message's row. Its number is that of the next event, so none may be emitted before `writeMessage`. */
export async function planMessage(tx: Transaction, outgoing: Outgoing): Promise<MessageRow> {
  const [seq, id] = [tx.head.seq + 1, await drawId(tx)]
  return {
    seq,
    id,
    sender: outgoing.sender.id,
    audience: JSON.stringify(outgoing.audience),
    kind: outgoing.kind,
    priority: outgoing.priority,
    via: outgoing.via,
    sent_at: tx.now,
    thread: outgoing.thread ?? id,
    reply_to: outgoing.replyTo,
    replaces: outgoing.replaces,
    ref_seq: outgoing.refSeq,
    tags: JSON.stringify([...outgoing.tags]),
    retain: asColumn(outgoing.retain),
    withdrawn: 0,
    chain: linkFor(outgoing, seq),
    room: outgoing.room?.id ?? null,
    salt: randomSalt(),
    content: JSON.stringify(outgoing.content),
  }
}
