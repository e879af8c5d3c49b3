import { sendNotice } from "../mail/notices.js"
import type { WriteContext } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import { hasRole, type Teammate } from "../team/teammate.js"
import { isGuest } from "../team/tokens.js"
import {
  type Cooldown,
  characterRulesFor,
  conditionOf,
  currentNeedsAndMood,
  hasCooledDown,
  startCooldown,
} from "./condition.js"
import { relationshipsOf } from "./relationships.js"
import { nextLine } from "./status-lines.js"

// Short, quiet and rare. They have low priority, so they ride along only with a turn that starts anyway.

export async function checkInWithSomeone(context: WriteContext, lonely: Teammate): Promise<void> {
  if (!(await mayCheckIn(context, lonely, "checkInSent"))) return
  const [colleague] = await colleaguesOf(context, lonely, "checkInReceived")
  if (colleague) await checkIn(context, lonely, colleague)
}

export async function checkInOn(context: WriteContext, weary: Teammate): Promise<void> {
  if (!(await mayCheckIn(context, weary, "checkInReceived"))) return
  const [colleague] = await colleaguesOf(context, weary, "checkInSent")
  if (colleague) await checkIn(context, colleague, weary)
}

async function mayCheckIn(context: WriteContext, member: Teammate, side: Cooldown): Promise<boolean> {
  const { tx } = context
  const checkIns = characterRulesFor(context, member)?.checkIns
  // An anchor is to hear nothing until its human asks, and a guest may be anybody's.
  if (!checkIns || member.paused || hasRole(member, ["anchor"])) return false
  if (side === "checkInSent" && member.rest) return false
  return hasCooledDown(await conditionOf(tx, member.id), side, checkIns.every, tx.now) && !(await isGuest(tx, member))
}

/** Those who are there, and then those whom it knows best. One that is neither there nor known is none. */
async function colleaguesOf(context: WriteContext, member: Teammate, side: Cooldown): Promise<Teammate[]> {
  const known = await relationshipsOf(context.tx, member.id)
  const ranked: { colleague: Teammate; rank: number }[] = []
  for (const colleague of context.roster.active) {
    const messages = known
      .filter((one) => one.member === colleague.id || one.other === colleague.id)
      .reduce((sum, { interactions }) => sum + interactions, 0)
    const rank = Number(presenceOf(context, colleague).state !== "offline") + messages / (messages + 1)
    if (colleague.id !== member.id && rank > 0 && (await mayCheckIn(context, colleague, side)))
      ranked.push({ colleague, rank })
  }
  return ranked.sort((a, b) => b.rank - a.rank).map(({ colleague }) => colleague)
}

async function checkIn(context: WriteContext, from: Teammate, to: Teammate): Promise<void> {
  const text = await nextLine(
    context,
    from,
    "checkIn",
    { colleague: to.name },
    (await currentNeedsAndMood(context, to))?.mood,
  )
  await startCooldown(context.tx, from.id, "checkInSent")
  await startCooldown(context.tx, to.id, "checkInReceived")
  await sendNotice(context, { from, to: [to], kind: "check_in", text })
}
