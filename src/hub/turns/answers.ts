import { KINDS, type Kind } from "../../contract/kinds.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { contentOf, findMessage, loadMessage, loadMessages, repliesTo, type StoredMessage } from "../mail/messages.js"
import { isUnanswered } from "../mail/requests.js"
import { query } from "../store/query.js"
import type { Context, WriteContext } from "../team/context.js"
import type { HostedMember } from "../team/hosting.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { changeHosting } from "../hosted/hosting.js"
import { type Answer, type Claim, isModelDriven, TurnError } from "../hosted/driver.js"

// Where the text with which a turn ends goes. An agent's answer is never answered by itself, so no two can loop.

const ANSWERS: readonly string[] = ["response", "approval", "rejection", "gratitude"] satisfies Kind[]
const MOST_ERRANDS = 50
const MOST_SENT = 100

const selectSent = query(({ db, team }, p: { sender: number; after: number }) =>
  db
    .selectFrom("messages")
    .select("seq")
    .where("team", "=", team)
    .where("sender", "=", p.sender)
    .where("seq", ">", p.after)
    .orderBy("seq")
    .limit(MOST_SENT),
)

/** What it has sent in all its tries at the present mail. */
export async function sentInJob({ tx }: Context, { id, hosting }: HostedMember): Promise<StoredMessage[]> {
  const rows = hosting.job ? await tx.all(selectSent, { sender: id, after: hosting.job.after }) : []
  return loadMessages(
    tx,
    rows.map(({ seq }) => seq),
  )
}

export function isRequest(message: StoredMessage): boolean {
  return message.request_state !== null
}

/** The message that a turn for this one is to answer, if any. */
export async function targetOf(
  context: Context,
  member: HostedMember,
  message: StoredMessage,
): Promise<StoredMessage | null> {
  const { tx, roster } = context
  const isNotice = message.sender === SYSTEM_MEMBER.id
  // The answer to an errand, or the news that none came, lets it go on with what it was asked.
  const about = isNotice && message.ref_seq !== null ? (await loadMessage(tx, message.ref_seq)).id : message.reply_to
  const purpose = about === null || isRequest(message) ? undefined : member.hosting.errands[about]
  const original = purpose === undefined ? undefined : await findMessage(tx, purpose)
  if (original && (await isStillItsToAnswer(context, member, original))) return original

  if (isNotice || !(await isStillItsToAnswer(context, member, message))) return null
  if (isRequest(message)) return message
  // An agent with tools reports on a task by finishing it.
  if (message.via === "hub" && isModelDriven(member.declared.run)) return null
  return roster.get(message.sender).human || !ANSWERS.includes(message.kind) ? message : null
}

export async function isStillItsToAnswer(context: Context, member: Teammate, message: StoredMessage): Promise<boolean> {
  const { tx, roster } = context
  if (message.withdrawn || message.sender === member.id || roster.get(message.sender).retired) return false
  const mine = (await deliveriesOf(tx, message.seq)).find(({ recipient }) => recipient === member.id)
  return mine !== undefined && !mine.copied && !(await hasAnswered(context, member, message))
}

export async function hasAnswered({ tx }: Context, member: Teammate, message: StoredMessage): Promise<boolean> {
  return (await repliesTo(tx, message)).some(
    (reply) =>
      reply.sender === member.id &&
      !reply.withdrawn &&
      !KINDS[reply.kind as Kind].leavesOpen &&
      !(isRequest(message) && contentOf(reply).acknowledgement),
  )
}

/** Its requests on the way to this answer, whose own answers it has yet to be woken by. */
async function openSubRequests(context: Context, member: HostedMember, claim: Claim): Promise<string[]> {
  const { tx } = context
  const known = Object.entries(member.hosting.errands).flatMap(([id, purpose]) =>
    purpose === claim.replyTo ? [id] : [],
  )
  const fresh = (await sentInJob(context, member)).filter(isRequest).map(({ id }) => id)
  const open: string[] = []
  for (const id of new Set([...known, ...fresh])) {
    const request = await findMessage(tx, id)
    const answered = request?.answer ? await deliveriesOf(tx, request.answer) : []
    const isOnItsWay = answered.some(({ recipient, state }) => recipient === member.id && state === "queued")
    if (request?.request_state === "open" || isOnItsWay) open.push(id)
  }
  return open
}

/** Whether ending the turn with no text would leave a request with nothing to come. */
export async function needsText(context: Context, claim: Claim): Promise<boolean> {
  const member = context.roster.get(claim.member) as HostedMember
  const target = claim.replyTo === null ? undefined : await findMessage(context.tx, claim.replyTo)
  if (!target || !isUnanswered(target) || !(await isStillItsToAnswer(context, member, target))) return false
  return (await openSubRequests(context, member, claim)).length === 0
}

export async function sendAnswer(
  change: WriteContext,
  member: HostedMember,
  claim: Claim,
  answer: Answer,
): Promise<void> {
  const { tx, roster } = change
  const target = claim.replyTo === null ? undefined : await findMessage(tx, claim.replyTo)
  if (!target) return
  const isWanted = await isStillItsToAnswer(change, member, target)
  const open = isWanted ? await openSubRequests(change, member, claim) : []
  const others = Object.entries(member.hosting.errands).filter(([, purpose]) => purpose !== target.id)
  const errands = [...others, ...open.map((id) => [id, target.id])].slice(-MOST_ERRANDS)
  await changeHosting(change, member.id, { errands: Object.fromEntries(errands) })

  const files = (answer.files ?? []).map(({ name, latin1 }) => ({
    ref: { type: "file", value: name } as const,
    snapshot: { base64: Buffer.from(latin1, "latin1").toString("base64") },
  }))
  const isEmpty = answer.text.trim() === "" && answer.data === undefined && files.length === 0
  if (!isWanted || (isEmpty && (open.length > 0 || !isRequest(target)))) return
  const kind = open.length > 0 ? "status_update" : answer.isRefusal ? "rejection" : "response"
  // A model ends nearly every turn with some words, and those are not worth a turn of an agent that asked nothing.
  const wasAsked = isRequest(target) || roster.get(target.sender).human || /[?？]/.test(contentOf(target).text)
  const text = isEmpty ? "(It finished, and gave no output.)" : answer.text
  const sending = { ...change, speaker: roster.get(member.id), via: "api" } as const
  // A message carries one file, so further ones go ahead of the answer, quietly.
  for (const file of files.slice(1))
    await change.sendMessage(sending, { replyTo: target.id, kind: "status_update", ...file })
  const { event } = await change.sendMessage(
    sending,
    { replyTo: target.id, kind, text, data: answer.data, ...files[0] },
    wasAsked || !isModelDriven(claim.run) ? undefined : "quiet",
  )
  // Its mail would be confirmed, and nothing would ever bring it back to the request.
  if (open.length === 0 && isUnanswered(target) && contentOf(await loadMessage(tx, event)).acknowledgement)
    throw new TurnError(isModelDriven(claim.run) ? "mail" : "answer", "it only acknowledged the request", {
      detail: text,
    })
}
