import { describeMoreConflicts, describeSide, describeSides } from "../../contract/wording/overlaps.js"
import { describeFiles } from "../../contract/wording/worktree.js"
import { DAY, MINUTE } from "../../core/duration.js"
import { groupBy } from "../../core/group-by.js"
import { deliveriesOf } from "../mail/deliveries.js"
import { loadMessages } from "../mail/messages.js"
import { sendNotice } from "../mail/notices.js"
import { joinTexts, type QuotingText, quoting } from "../mail/quotes.js"
import { withdrawMessage } from "../mail/withdraw.js"
import type { Context, WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER, type Teammate } from "../team/teammate.js"
import { activeExcept, membersWithRole } from "../work/notify.js"
import { tasksFinishedSince, unfinishedTasks } from "../work/tasks.js"
import { membersOn, pairOf, quoteFrom, type SentNotice, type StoredConflict, viewConflict } from "./conflicts.js"

// A member hears of each conflicting file of a pair once, for as long as it goes on conflicting. While its notice is
// unread, a change replaces that notice, so a member has one at most, and it is true.

const MAX_DESCRIBED = 5
/** A conflict that is back sooner was only out of sight, as when an agent stashes its changes for a test run. */
const MENDED_AFTER = 10 * MINUTE

interface Item {
  id: string
  file: string
  conflict: StoredConflict
}

/** Sends and withdraws what `conflicts` call for. `isCurrent` says whether a lead may be told of one now. */
export async function updateNotices(
  change: WriteContext,
  conflicts: StoredConflict[],
  told: SentNotice[],
  isCurrent: (conflict: StoredConflict) => boolean = () => true,
): Promise<SentNotice[]> {
  const itemsOf = new Map(
    conflicts.map((one) => [one, one.files.map((file) => ({ id: pairOf(one) + file, file, conflict: one }))]),
  )
  const standing = new Map([...itemsOf.values()].flat().map((item) => [item.id, item]))
  const due: { member: number; items: Item[] }[] = []
  const leadsFor = await leadsFinder(change, conflicts)
  for (const [conflict, items] of itemsOf)
    for (const { id } of [...ownersOf(change, conflict), ...(isCurrent(conflict) ? leadsFor(conflict) : [])])
      due.push({ member: id, items })

  const { now } = change.tx
  const remembered = forgetMended(told, now - MENDED_AFTER)
  const next: SentNotice[] = []
  for (const member of new Set([...due, ...remembered].map((one) => one.member))) {
    const earlier = remembered.filter((one) => one.member === member)
    const known = new Set(earlier.flatMap(({ items }) => items))
    const news = due.flatMap((one) => (one.member === member ? one.items.filter(({ id }) => !known.has(id)) : []))
    for (const entry of earlier) {
      const left = entry.items.flatMap((id) => standing.get(id) ?? [])
      const isOutdated = left.length < entry.items.length || news.length > 0
      if (isOutdated && (await withdrawIfUnread(change, entry.notice))) news.unshift(...left)
      else {
        const mended = entry.items.filter((id) => !standing.has(id))
        next.push({ ...entry, mendedAt: Object.fromEntries(mended.map((id) => [id, entry.mendedAt?.[id] ?? now])) })
      }
    }
    const reader = change.roster.get(member)
    if (news.length > 0 && !reader.retired)
      next.push({ member, notice: await tell(change, reader, news), items: news.map(({ id }) => id) })
  }
  return next
}

/** Drops the items that were mended at the time `until` or before. */
export function forgetMended(told: SentNotice[], until: number): SentNotice[] {
  return told.flatMap(({ mendedAt = {}, ...entry }) => {
    const kept = Object.entries(mendedAt).filter(([, at]) => at > until)
    const items = entry.items.filter((id) => (mendedAt[id] ?? Number.POSITIVE_INFINITY) > until)
    return items.length > 0 ? [{ ...entry, items, mendedAt: Object.fromEntries(kept) }] : []
  })
}

function ownersOf(context: Context, { sides }: StoredConflict): Teammate[] {
  return sides.flatMap((side) => membersOn(context, side))
}

/** Once both sides have finished their tasks, nobody is left to mend a conflict, and those who gave the tasks are told. */
async function leadsFinder(context: Context, conflicts: StoredConflict[]) {
  const { tx, roster } = context
  const unfinished = conflicts.length > 0 ? await unfinishedTasks(tx) : []
  const finished = conflicts.length > 0 ? await tasksFinishedSince(tx, tx.now - DAY) : []
  return (conflict: StoredConflict): Teammate[] => {
    const owners = ownersOf(context, conflict)
    const isTheirs = ({ owner }: { owner: number | null }) => owners.some(({ id }) => id === owner)
    const creators = finished.filter(isTheirs).map(({ creator }) => roster.get(creator))
    if (creators.length === 0 || unfinished.some(isTheirs)) return []
    return activeExcept([...creators, ...membersWithRole(context, ["lead"])], ...owners).filter(({ human }) => !human)
  }
}

async function withdrawIfUnread(change: WriteContext, seq: number): Promise<boolean> {
  const isUnread = (await deliveriesOf(change.tx, seq)).some(({ isUntouched }) => isUntouched)
  for (const notice of isUnread ? await loadMessages(change.tx, [seq]) : [])
    await withdrawMessage(change, notice, SYSTEM_MEMBER)
  return isUnread
}

async function tell(change: WriteContext, reader: Teammate, items: Item[]): Promise<number> {
  const groups = [...groupBy(items, ({ conflict }) => conflict)]
  const lines = groups.slice(0, MAX_DESCRIBED).map(([conflict, ofPair]) => {
    const files = quoteFrom(conflict, describeFiles(ofPair.map(({ file }) => file)))
    return quoting`${whatConflicts(change, reader, conflict)}: git can't merge ${files}.`
  })
  const isOwner = groups.some(([conflict]) => ownersOf(change, conflict).some(({ id }) => id === reader.id))
  const text = joinTexts(
    [
      ...lines,
      ...describeMoreConflicts(groups.length - lines.length),
      isOwner
        ? "Both sides are told. Keep to other lines if you can, or agree on who adapts."
        : "Have one of them merge the other's branch.",
    ],
    "\n",
  )
  const parties = [...new Set(groups.flatMap(([{ sides }]) => sides.flatMap(({ members }) => members)))]
  return (await sendNotice(change, { to: [reader], kind: "heads_up", mode: "quiet", text, parties })).seq
}

function whatConflicts(context: Context, reader: Teammate, conflict: StoredConflict): QuotingText {
  const shown = viewConflict(context, conflict)
  const quote = (text: string) => quoteFrom(conflict, text)
  const sides = shown.sides.map((side, index) => ({ ...side, isOnTrunk: conflict.sides[index]?.isOnTrunk }))
  const own = sides.find(({ members }) => members.includes(reader.name))
  const other = sides.find((side) => side !== own)
  if (!own || !other) return quoting`${quote(describeSides(shown))} have finished, and their changes conflict`
  if (own.isOnTrunk && own.branch)
    return quoting`${quote(own.branch)}, as it is in your worktree, conflicts with the work of ${quote(describeSide(other))}`
  if (other.isOnTrunk && other.branch)
    return quoting`Your changes conflict with ${quote(other.branch)}, as it is in the worktree of ${quote(describeSide({ ...other, branch: null }))}`
  return quoting`Your changes conflict with those of ${quote(describeSide(other))}`
}
