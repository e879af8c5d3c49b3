import type { Envelope } from "../../contract/envelope.js"
import { type Mode, traitsOf } from "../../contract/kinds.js"
import type { Receipt } from "../../contract/message.js"
import { EarshotError, withHint } from "../../core/errors.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { contentOf, findMessage, loadMessage, loadMessages, repliesTo, type StoredMessage } from "../mail/messages.js"
import { isUnanswered } from "../mail/requests.js"
import { isDatabaseFailure } from "../store/database.js"
import { query } from "../store/query.js"
import type { Context, WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { updateTurns } from "./record.js"
import { TurnError } from "./turn-error.js"

// Where a turn's answer goes. Another agent's answer gets no automatic reply, so two agents can't loop.
//
// An agent may need help to answer. A request that it sends during a turn is a sub-request. While one is open, the
// turn's text goes out as a status update, and the turn that the sub-request's answer starts replies to the first asker.

const MAX_SUB_REQUESTS = 50
const MAX_SENT = 100

export interface Answer {
  text: string
  data?: unknown
  /** One character for each byte, so that keys are redacted in files as in any text. */
  files?: { name: string; latin1: string }[]
  isRefusal?: boolean
}

const selectSent = query(({ selectFrom }, p: { sender: number; after: number }) =>
  selectFrom("messages")
    .select("seq")
    .where("sender", "=", p.sender)
    .where("seq", ">", p.after)
    .orderBy("seq")
    .limit(MAX_SENT),
)

/** A model-driven agent reads all its mail, and has tools. A program is given one message, like a function call. */
export function isModelDriven({ declared }: Teammate): boolean {
  return declared?.run?.by !== "command" && declared?.run?.by !== "a2a"
}

export function isRequest(message: StoredMessage): boolean {
  return message.request_state !== null
}

/** What the member has sent in all its tries at the present mail. */
export async function sentInJob({ tx }: Context, { id, turns: { job } }: Teammate): Promise<StoredMessage[]> {
  const seqs = job ? (await tx.all(selectSent, { sender: id, after: job.after })).map(({ seq }) => seq) : []
  return loadMessages(tx, seqs)
}

/** The message that a turn for `message` is to answer, if any. */
export async function answerTarget(
  context: Context,
  member: Teammate,
  message: StoredMessage,
): Promise<StoredMessage | null> {
  const { tx, roster } = context
  const isNotice = message.sender === SYSTEM_MEMBER.id
  // The answer to a sub-request, or the notice that none came, leads back to what the member was asked.
  const about = isNotice && message.ref_seq !== null ? (await loadMessage(tx, message.ref_seq)).id : message.reply_to
  const originalId = about === null || isRequest(message) ? undefined : member.turns.subRequests[about]
  const original = originalId === undefined ? undefined : await findMessage(tx, originalId)
  if (original && (await mayAnswer(context, member, original))) return original

  if (isNotice || !(await mayAnswer(context, member, message))) return null
  if (isRequest(message)) return message
  // The hub has worded this message to assign a task, and an agent with tools reports on that by finishing it.
  if (message.via === "hub" && isModelDriven(member)) return null
  return roster.get(message.sender).human || !traitsOf(message.kind).endsExchange ? message : null
}

async function mayAnswer(context: Context, member: Teammate, message: StoredMessage): Promise<boolean> {
  const { tx, roster } = context
  if (message.withdrawn || message.sender === member.id || roster.get(message.sender).retired) return false
  const delivery = (await deliveriesOf(tx, message.seq)).find(({ recipient }) => recipient === member.id)
  return delivery !== undefined && !delivery.copied && !(await hasAnswered(context, member, message))
}

export async function hasAnswered({ tx }: Context, member: Teammate, message: StoredMessage): Promise<boolean> {
  return (await repliesTo(tx, message)).some(
    (reply) =>
      reply.sender === member.id &&
      !reply.withdrawn &&
      !traitsOf(reply.kind).leavesOpen &&
      !(isRequest(message) && contentOf(reply).acknowledgement),
  )
}

/** The sub-requests for `target` whose answers have yet to wake the member. */
async function openSubRequests(context: Context, member: Teammate, target: StoredMessage): Promise<string[]> {
  const { tx } = context
  const known = Object.entries(member.turns.subRequests).flatMap(([id, original]) => (original === target.id ? id : []))
  const sent = (await sentInJob(context, member)).filter(isRequest).map(({ id }) => id)
  const open: string[] = []
  for (const id of new Set([...known, ...sent])) {
    const request = await findMessage(tx, id)
    const answers = request?.answer ? await deliveriesOf(tx, request.answer) : []
    const isAnswerQueued = answers.some(({ recipient, state }) => recipient === member.id && state === "queued")
    if (request?.request_state === "open" || isAnswerQueued) open.push(id)
  }
  return open
}

/** What the member's open turn still has to answer. `isDue` is true if a request would otherwise wait in vain. */
export async function pendingAnswer(context: Context, member: Teammate) {
  const replyTo = member.turns.open?.replyTo
  const target = replyTo ? await findMessage(context.tx, replyTo) : undefined
  if (!target || !(await mayAnswer(context, member, target))) return null
  const subRequests = await openSubRequests(context, member, target)
  return { target, subRequests, isDue: isUnanswered(target) && subRequests.length === 0 }
}

/** Throws a `TurnError` if the answer is refused, or leaves a request unanswered with nothing more to come. */
export async function sendAnswer(change: WriteContext, member: Teammate, answer: Answer): Promise<void> {
  const pending = await pendingAnswer(change, member)
  const others = Object.entries(member.turns.subRequests).filter(([, id]) => id !== member.turns.open?.replyTo)
  const current = pending?.subRequests.map((id) => [id, pending.target.id]) ?? []
  const subRequests = Object.fromEntries([...others, ...current].slice(-MAX_SUB_REQUESTS))
  await updateTurns(change, member.id, { subRequests })
  if (!pending) return

  const { target, isDue } = pending
  const isModel = isModelDriven(member)
  const [file, ...moreFiles] = (answer.files ?? []).map(({ name, latin1 }) => ({
    ref: { type: "file", value: name } as const,
    snapshot: { base64: Buffer.from(latin1, "latin1").toString("base64") },
  }))
  const isEmpty = answer.text.trim() === "" && answer.data === undefined && !file
  if (isEmpty && isModel && isDue) throw new TurnError("mail", "it gave no answer")
  if (isEmpty && (isModel || current.length > 0 || !isRequest(target))) return

  const text = isEmpty ? "(It finished, and gave no output.)" : answer.text
  const kind = current.length > 0 ? "status_update" : answer.isRefusal ? "rejection" : "response"
  // A model ends nearly every turn with some words, and those are not worth a turn of an agent that asked nothing.
  const wasAsked = isRequest(target) || change.roster.get(target.sender).human || /[?？]/.test(contentOf(target).text)
  // A message carries one file, so further files go ahead of the answer, quietly.
  for (const more of moreFiles) await reply(change, member, { replyTo: target.id, kind: "status_update", ...more })
  const envelope = { replyTo: target.id, kind, text, data: answer.data, ...file } as const
  const { event } = await reply(change, member, envelope, isModel && !wasAsked ? "quiet" : undefined)
  if (isDue && contentOf(await loadMessage(change.tx, event)).acknowledgement)
    throw new TurnError(isModel ? "mail" : "answer", "it only acknowledged the request", { detail: text })
}

/** If `change` is a guest's call, it carries the token, whose limits then apply as to any message. */
async function reply(change: WriteContext, { id }: Teammate, envelope: Envelope, mode?: Mode): Promise<Receipt> {
  try {
    return await change.sendMessage({ ...change, speaker: change.roster.get(id), via: "api" }, envelope, mode)
  } catch (cause) {
    if (!(cause instanceof EarshotError) || isDatabaseFailure(cause.code)) throw cause
    throw new TurnError("answer", `its answer was refused (${cause.code})`, { detail: withHint(cause) })
  }
}
