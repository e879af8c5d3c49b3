import { chainResumed, chainStopped } from "../../contract/events/mail.js"
import { counted, listed } from "../../core/text.js"
import { query } from "../store/query.js"
import type { ChainRow } from "../store/tables/mail.js"
import type { Context, WriteContext } from "../team/context.js"
import { type ChainLink, SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { rescheduleDeadline } from "./deadlines.js"
import { deliveriesOf, unmuteDelivery } from "./deliveries.js"
import { linkOf, loadMessage, loadMessages, type StoredMessage } from "./messages.js"
import { type Notice, sendNotice } from "./notices.js"
import { splitByTokenLimits } from "./token-limits.js"
import { clearNotice } from "./withdraw.js"

// The chain limit stops agents from waking one another for ever. A message that an agent sends in a turn continues the
// chain of the message that woke it. Past `limits.chain`, further messages are muted and the humans are told. A human's
// word or a finished task resets the count. Each message stores its own depth, so a chain gets a row only once it has
// been reset or stopped.

const MAX_LINKS_SHOWN = 50

interface NextLink {
  link: ChainLink
  isPastLimit: boolean
}

const selectChain = query(({ selectFrom }, p: { id: number }) =>
  selectFrom("chains").selectAll().where("id", "=", p.id),
)

const selectStopped = query(({ selectFrom }) => selectFrom("chains").selectAll().where("notice", "is not", null))

const saveChain = query(({ db, team }, p: ChainRow) =>
  db
    .insertInto("chains")
    .values({ team, id: p.id, counted_from: p.counted_from, notice: p.notice })
    .onConflict((conflict) =>
      conflict.columns(["team", "id"]).doUpdateSet({ counted_from: p.counted_from, notice: p.notice }),
    ),
)

const selectMuted = query(({ selectFrom }, p: { id: number }) =>
  selectFrom("deliveries").select(["message", "recipient", "sender"]).where("held_by", "=", p.id),
)

/** Humans are exempt, and so are the plain programs under `limits.exempt`, which cost nothing to wake. */
export function isExemptFromChainLimit({ roster, settings }: Context, member: Teammate): boolean {
  return member.human || settings.limits.exempt.some((name) => roster.nameIncludes(name, member))
}

/** The place in a chain of a message that `sender` sends now. Null if the message would start a new chain. */
export async function nextChainLink(context: Context, sender: Teammate): Promise<NextLink | null> {
  const { cause } = context.roster.get(sender.id)
  return sender.human || !cause?.isCurrent ? null : linkAfter(context, cause)
}

async function linkAfter({ tx, settings }: Context, cause: ChainLink): Promise<NextLink> {
  const row = await tx.first(selectChain, { id: cause.chain })
  const counted = cause.message > (row?.counted_from ?? 0) ? cause.depth : 0
  const { chain: limit } = settings.limits
  return {
    link: { chain: cause.chain, depth: counted + 1, message: cause.message },
    isPastLimit: limit > 0 && (counted >= limit || (row?.notice ?? null) !== null),
  }
}

/** A notice of what `actor` did continues the actor's chain. Otherwise blocking and unblocking a task could loop. */
export async function sendNoticeCausedBy(change: WriteContext, actor: Teammate, notice: Notice): Promise<void> {
  for (const part of splitByTokenLimits(change, actor, notice))
    await sendInChain(change, await nextChainLink(change, actor), part)
}

/** A notice of how a member's turn ended continues that turn's chain. Returns the notice's number. */
export async function sendNoticeAfterTurn(change: WriteContext, { cause }: Teammate, notice: Notice): Promise<number> {
  const isKept = cause && (await loadMessages(change.tx, [cause.message])).length > 0
  return sendInChain(change, isKept ? await linkAfter(change, cause) : null, notice)
}

async function sendInChain(change: WriteContext, next: NextLink | null, notice: Notice): Promise<number> {
  const held = next?.isPastLimit ? notice.to.filter((member) => !isExemptFromChainLimit(change, member)) : []
  const { seq } = await sendNotice(change, { ...notice, chain: next ? { link: next.link, held } : undefined })
  if (held.length > 0) await stopChain(change, await loadMessage(change.tx, seq))
  return seq
}

/** The member has been handed `messages`, so what it sends next continues the deepest of their chains. */
export async function recordCauses(
  change: WriteContext,
  id: number,
  messages: readonly StoredMessage[],
  { countsWake = false } = {},
): Promise<void> {
  const member = change.roster.get(id)
  if (member.human || messages.length === 0) return countsWake ? countWake(change, id) : undefined
  // Waking a plain program adds no link.
  const discount = isExemptFromChainLimit(change, member) ? 1 : 0
  const links = messages
    .map((message) => ({ ...linkOf(message), message: message.seq }))
    .map((link) => ({ ...link, depth: Math.max(0, link.depth - discount) }))
  const current =
    member.cause?.isCurrent && !links.some(({ chain }) => chain === member.cause?.chain) ? [member.cause] : []
  const deepest = [...current, ...links].reduce((best, link) => (link.depth >= best.depth ? link : best))
  const wakes = member.wakes + Number(countsWake)
  await change.roster.save(change.tx, { ...member, wakes, cause: { ...deepest, isCurrent: true } })
}

/** For the end of a turn. The member remembers its chain, so that a human's word to the member still resets it. */
export async function leaveChain({ tx, roster }: WriteContext, id: number): Promise<void> {
  const member = roster.get(id)
  if (member.cause?.isCurrent) await roster.save(tx, { ...member, cause: { ...member.cause, isCurrent: false } })
}

export async function countWake({ tx, roster }: WriteContext, id: number): Promise<void> {
  const member = roster.get(id)
  await roster.save(tx, { ...member, wakes: member.wakes + 1 })
}

/** For a human's word to this member, or a task that it has finished. */
export async function resetChainCount(change: WriteContext, id: number): Promise<void> {
  const { cause } = change.roster.get(id)
  if (!cause) return
  const row = await change.tx.first(selectChain, { id: cause.chain })
  await resumeChain(change, { id: cause.chain, notice: row?.notice ?? null })
}

/** Resumes the stopped chains that have muted mail from or for one of `members`, or all of them for null. */
export async function resumeChains(change: WriteContext, members: readonly number[] | null): Promise<void> {
  for (const chain of await change.tx.all(selectStopped)) {
    const held = await change.tx.all(selectMuted, chain)
    const isAffected =
      !members || held.some(({ sender, recipient }) => members.includes(sender) || members.includes(recipient))
    if (isAffected) await resumeChain(change, chain)
  }
}

/** The messages that told the humans of the chains that are stopped now. */
export async function stoppedChainNotices({ tx }: Context): Promise<number[]> {
  return (await tx.all(selectStopped)).flatMap(({ notice }) => notice ?? [])
}

/** False if no chain is stopped with this notice. */
export async function resumeChainByNotice(change: WriteContext, notice: number): Promise<boolean> {
  const chain = (await change.tx.all(selectStopped)).find((row) => row.notice === notice)
  if (chain) await resumeChain(change, chain)
  return chain !== undefined
}

async function resumeChain(change: WriteContext, { id, notice }: Pick<ChainRow, "id" | "notice">): Promise<void> {
  const { tx } = change
  await tx.run(saveChain, { id, counted_from: tx.head.seq, notice: null })
  if (notice === null) return
  tx.emit(chainResumed, {}, { chain: id })
  await clearNotice(change, notice)
  for (const held of await tx.all(selectMuted, { id })) {
    await unmuteDelivery(tx, held)
    await rescheduleDeadline(change, { message: held.message, asker: held.sender })
  }
}

/** Tells the humans, once for each stop, and shows them the chain up to `last`, the message that was muted. */
export async function stopChain(change: WriteContext, last: StoredMessage): Promise<void> {
  const { tx, roster, settings } = change
  const { chain } = linkOf(last)
  const row = await tx.first(selectChain, { id: chain })
  if (row && row.notice !== null) return

  const links = await linksUpTo(change, last, Math.min(settings.limits.chain + 1, MAX_LINKS_SHOWN))
  const names = [...new Set(links.flatMap(({ from, to }) => [from, ...to]))].filter(
    (name) => name !== SYSTEM_MEMBER.name,
  )
  const text = [
    `${listed(names)} woke one another ${counted(settings.limits.chain, "time")} with no word from a human and no finished task, so their further messages are delivered quietly.`,
    `The chain: ${links.map(({ id, from, to }) => `${from === SYSTEM_MEMBER.name ? `a notice to ${listed(to)}` : from} (${id})`).join(" → ")}.`,
    "earshot resume lets it go on, and so does earshot reply or a new message to one of them, whatever it says. With --kind rejection, earshot reply keeps it stopped.",
    "If they are plain programs, which cost nothing to wake, list them under limits.exempt in earshot.yaml.",
  ].join("\n")
  tx.emit(chainStopped, { message: last }, { chain, members: names })
  const notice = await sendNotice(change, { to: roster.humans, kind: "escalation", text, about: last })
  await tx.run(saveChain, { id: chain, counted_from: row?.counted_from ?? 0, notice: notice.seq })
}

async function linksUpTo({ tx, roster }: Context, last: StoredMessage, max: number) {
  const links: { id: string; from: string; to: string[] }[] = []
  for (let message: StoredMessage | null = last; message && links.length < max; ) {
    const to = (await deliveriesOf(tx, message.seq))
      .map(({ recipient }) => roster.get(recipient))
      .filter(({ human }) => !human)
    links.unshift({ id: message.id, from: roster.get(message.sender).name, to: to.map(({ name }) => name) })
    const cause: number = linkOf(message).message
    message = cause > 0 ? await loadMessage(tx, cause) : null
  }
  return links
}
