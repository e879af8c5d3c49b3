import { messageSent } from "../../contract/events/mail.js"
import { taskId } from "../../contract/task.js"
import { randomSalt } from "../../core/digest.js"
import { query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { MessageRow } from "../store/tables/mail.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { startDeadline } from "./deadlines.js"
import type { Outgoing, Recorded } from "./draft.js"
import { freeId } from "./free-id.js"
import { messageDigest } from "./message-digest.js"
import { linkOf } from "./messages.js"
import { enqueue } from "./queue.js"

const addTaskReader = query(({ db, team }, p: { member: number; task: number }) =>
  db
    .insertInto("task_readers")
    .values({ team, member: p.member, task: p.task })
    .onConflict((conflict) => conflict.doNothing()),
)

/** Stores a message, queues it for each recipient, and starts tracking the answer if it needs one. */
export async function recordMessage(change: WriteContext, outgoing: Outgoing): Promise<Recorded> {
  const { tx } = change
  const { sender, kind, priority, via } = outgoing
  const recipients = [...outgoing.recipients.values()]
  const tags = [...outgoing.tags]
  const row = rowOf(outgoing, tx.head.seq + 1, await freeId(tx), tx.now)
  const { seq, id } = row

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
  await tx.insert(
    "deliveries",
    recipients.map(({ member, mode, copied, isInStoppedChain }) => ({
      message: seq,
      recipient: member.id,
      sender: sender.id,
      mode,
      copied: asColumn(copied),
      outcome: null,
      attempts: 0,
      held_by: isInStoppedChain ? linkOf(row).chain : null,
    })),
  )
  await enqueue(tx, row, recipients)

  // A ref opens a task to a guest, as it does a message.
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
  const isInStoppedChain = recipients.some((recipient) => recipient.isInStoppedChain && !recipient.copied)
  return {
    seq,
    id,
    deadline: await startDeadline(change, seq, { asker: sender, asked, given: outgoing.deadline, isInStoppedChain }),
  }
}

/** A human's word, and a notice that nothing caused, are not counted as wakes. */
function linkFor({ link, sender }: Outgoing, seq: number): string | null {
  if (link) return JSON.stringify(link)
  return sender.human || sender.id === SYSTEM_MEMBER.id ? JSON.stringify({ chain: seq, depth: 0, message: 0 }) : null
}

function rowOf(outgoing: Outgoing, seq: number, id: string, now: number): MessageRow {
  return {
    seq,
    id,
    sender: outgoing.sender.id,
    audience: JSON.stringify(outgoing.audience),
    kind: outgoing.kind,
    priority: outgoing.priority,
    via: outgoing.via,
    sent_at: now,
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
