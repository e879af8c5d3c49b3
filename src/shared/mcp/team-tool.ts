import { choice, fields, flag, wholeNumber } from "../../contract/fields.js"
import type { Member } from "../../contract/member.js"
import { findOutages } from "../../contract/wording/outages.js"
import { STALL_LABELS } from "../../contract/wording/stall.js"
import { formatAge, formatDuration } from "../../core/duration.js"
import { listed, oneLine, percent } from "../../core/text.js"
import { parseInput } from "../../core/validate.js"
import { paginate } from "./paging.js"
import { INTEGER, type Tool } from "./tool.js"

const teamArguments = fields(
  {
    report: choice("a report", ["status", "standup"]).default("status"),
    standup: flag.optional(),
    offset: wholeNumber(0).optional(),
  },
  { view: "report", action: "report" },
)

export const teamTool: Tool = {
  name: "team",
  description: "Members, roles and how they are.",
  properties: { report: { type: "string", enum: ["status", "standup"] }, offset: INTEGER },
  isReadOnly: true,
  async run(args, caller) {
    const { report, standup, offset } = parseInput(teamArguments, args)
    if (standup || report === "standup") {
      const { markdown: text } = await caller.call("standup", {})
      return {
        text: await paginate({ text, isQuoted: true, tool: "team", args: { report: "standup" } }, caller, offset),
      }
    }
    const me = await caller.call("me", {})
    const { members, pending } = await caller.call("status", {})
    const active = members.filter(({ state }) => state !== "retired")
    // A stall's text may quote its agent, so it goes behind a bar.
    const stalls = findOutages(active, Date.now(), { hasQuotes: true }).map(
      ({ text, command }) => `Stalled (what helps: ${command}) | ${oneLine(text, 600)}`,
    )
    const lines = [...stalls, ...active.map((member) => describeMember(member, me.name))]
    const pendingIds = pending.map(({ id }) => id)
    if (pending.length > 0) lines.push(`Waiting for the human: ${listed(pendingIds, "and", 5)}.`)
    return { text: await paginate({ text: lines.join("\n"), tool: "team", args: {} }, caller, offset) }
  },
}

function describeMember(member: Member, me: string): string {
  const { name, role, groups, human, profile } = member
  const facts = [name === me && "you", human && "a person", role, groups.length > 0 && `in ${groups.join(", ")}`]
  const about = facts.filter(Boolean).join("; ")
  const presence = human ? "" : `: ${describePresence(member)}`
  return `${name}${about && ` (${about})`}${presence}${profile ? ` | ${oneLine(profile, 120)}` : ""}`
}

function describePresence({ state, down, stall, paused, lastSeen, mood, needs, rest, buffer, hosted }: Member): string {
  return [
    stall && stall.cause !== "dialog"
      ? STALL_LABELS[stall.cause]
      : down
        ? "down until the human runs earshot up"
        : state,
    state === "offline" && lastSeen && `last seen ${formatAge(lastSeen, Date.now())}`,
    hosted?.hindrance?.why,
    paused && "paused",
    rest?.until && `back in ${formatDuration(Date.parse(rest.until) - Date.now())}`,
    rest && buffer && `buffer ${buffer}`,
    // Full energy is the usual case, so it is left out to save tokens.
    needs && mood && !stall && (mood !== "inspired" || needs.energy < 1) && `${mood}, energy ${percent(needs.energy)}`,
  ]
    .filter(Boolean)
    .join(", ")
}
