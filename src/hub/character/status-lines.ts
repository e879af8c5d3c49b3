import type { CharacterSettings } from "../../contract/settings/character.js"
import type { Facts, Mood, Occasion } from "../../contract/settings/voice.js"
import { percent } from "../../core/text.js"
import { sendNotice } from "../mail/notices.js"
import { locateQuotes, type QuotingText } from "../mail/quotes.js"
import type { WriteContext } from "../team/context.js"
import type { Report, Teammate } from "../team/teammate.js"
import { characterRulesFor, conditionOf, currentNeedsAndMood, updateCondition } from "./condition.js"
import { energyCap, isRateLimited } from "./needs.js"
import { lineFormatter } from "./voice.js"

// Lines that the hub sends in an agent's name. They skip the stages, so that no rule can make them wake anybody.

/** The next of the agent's lines for this occasion. */
export async function nextLine<O extends Occasion>(
  context: WriteContext,
  member: Teammate,
  occasion: O,
  facts: Facts<O, string | QuotingText>,
  mood?: Mood,
): Promise<string> {
  const { tx, settings } = context
  const { turns } = await conditionOf(tx, member.id)
  const turn = turns[occasion] ?? 0
  await updateCondition(tx, member.id, { turns: { ...turns, [occasion]: turn + 1 } })
  mood ??= (await currentNeedsAndMood(context, member))?.mood ?? "focused"
  return lineFormatter(settings, member, mood, turn)(occasion, facts)
}

/** Sends the humans the agent's next line for the occasion. `suffix` is a plain fact that follows the line. */
export async function sendStatusLine<O extends Occasion>(
  context: WriteContext,
  member: Teammate,
  occasion: O,
  facts: Facts<O, string | QuotingText>,
  suffix = "",
): Promise<void> {
  const { tx, roster } = context
  if (!characterRulesFor(context, member)) return
  const quoted = Object.values<string | QuotingText>(facts).filter((fact) => typeof fact !== "string")
  const text = locateQuotes(`${await nextLine(context, member, occasion, facts)} ${suffix}`.trim(), quoted)
  await updateCondition(tx, member.id, { lastLine: { ...text, at: tx.now } })
  await sendNotice(context, { from: member, to: roster.humans, kind: "status_update", text })
}

/** Names the reported limit that caps the agent's energy, if one does. */
export function describeCap(report: Report, uncappedEnergy: number, rules: CharacterSettings): string {
  if (energyCap(report, rules) >= uncappedEnergy) return ""
  const { context, headroom } = report
  return headroom !== null && (headroom <= 1 - (context ?? 0) || isRateLimited(report, rules))
    ? `My rate limit has ${percent(headroom)} left.`
    : `My context window is ${percent(context ?? 0)} full.`
}
