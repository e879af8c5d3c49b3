import { sendNotice } from "../mail/notices.js"
import type { WriteContext } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import { hasRole, type Teammate } from "../team/teammate.js"
import { isGuest } from "../team/tokens.js"
import {
  type Cooldown,
  characterRulesFor,
  currentNeedsAndMood,
  hasCooledDown,
  isOutOfAction,
  startCooldown,
} from "./condition.js"
import { relationshipsOf } from "./relationships.js"
import { nextLine } from "./status-lines.js"

// Check-ins are short, quiet and rare. They have low priority, so they only arrive with a turn that starts anyway.

export async function checkInWithSomeone(context: WriteContext, lonely: Teammate): Promise<void> {
  if (!(await mayCheckIn(context, lonely, "checkInSent"))) return
  const colleague = await chooseColleague(context, lonely, "checkInReceived")
  if (colleague) await checkIn(context, lonely, colleague)
}

export async function checkInOn(context: WriteContext, tired: Teammate): Promise<void> {
  if (!(await mayCheckIn(context, tired, "checkInReceived"))) return
  const colleague = await chooseColleague(context, tired, "checkInSent")
  if (colleague) await checkIn(context, colleague, tired)
}

async function mayCheckIn(context: WriteContext, member: Teammate, side: Cooldown): Promise<boolean> {
  const checkIns = characterRulesFor(context, member)?.checkIns
  // An anchor must hear nothing until its human asks. A guest is left out below, since it may belong to anybody.
  if (!checkIns || member.paused || hasRole(member, ["anchor"])) return false
  if (side === "checkInSent" && (member.rest || isOutOfAction(context, member))) return false
  return (await hasCooledDown(context.tx, member.id, side, checkIns.every)) && !(await isGuest(context.tx, member))
}

/** Colleagues that are online come first, and then the best known. One that is offline and a stranger is left out. */
async function chooseColleague(context: WriteContext, member: Teammate, side: Cooldown): Promise<Teammate | undefined> {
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
  return ranked.sort((a, b) => b.rank - a.rank)[0]?.colleague
}

async function checkIn(context: WriteContext, from: Teammate, to: Teammate): Promise<void> {
  const mood = (await currentNeedsAndMood(context, to))?.mood
  const text = await nextLine(context, from, "checkIn", { colleague: to.name }, mood)
  await startCooldown(context.tx, from.id, "checkInSent")
  await startCooldown(context.tx, to.id, "checkInReceived")
  await sendNotice(context, { from, to: [to], kind: "check_in", text })
}
