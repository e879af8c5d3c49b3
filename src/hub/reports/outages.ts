import { findOutages, type Outage } from "../../contract/wording/outages.js"
import { escapeMarkdown } from "../../core/text.js"
import type { Context } from "../team/context.js"
import { viewStall } from "../team/stall-state.js"
import type { Teammate } from "../team/teammate.js"

/** The stalls of these members, joined by cause. */
export function outagesOf(
  { tx, roster }: Context,
  members: readonly Teammate[],
  { withQuotes = false } = {},
): Outage[] {
  const team = roster.active.map((member) => ({
    name: member.name,
    paused: member.paused,
    stall: member.stall && members.includes(member) ? viewStall(member.stall, { withQuote: withQuotes }) : null,
  }))
  return findOutages(team, tx.now, { hasQuotes: withQuotes })
}

/** A Markdown list in the hub's own words, so that anyone may read it. Empty if nobody is stalled. */
export function formatOutages(context: Context, members: readonly Teammate[]): string {
  return outagesOf(context, members)
    .map(({ text, command }) => `- ${escapeMarkdown(text)} Try \`${command}\`.`)
    .join("\n")
}
