import { choice, fields, flag, text, wholeNumber } from "../../contract/fields.js"
import type { Member } from "../../contract/member.js"
import { findOutages } from "../../contract/wording/outages.js"
import { describeOverlaps } from "../../contract/wording/overlaps.js"
import { STALL_LABELS } from "../../contract/wording/stall.js"
import { frameUsage } from "../../contract/wording/usage.js"
import { formatAge, formatDuration } from "../../core/duration.js"
import { listed, oneLine, percent } from "../../core/text.js"
import { parseInput } from "../../core/validate.js"
import { paginate } from "./paging.js"
import { described, INTEGER, type Tool } from "./tool.js"

export const REPORTS = ["status", "standup", "overlaps", "usage"] as const

const teamArguments = fields(
  {
    report: choice("a report", REPORTS).default("status"),
    since: text.optional(),
    standup: flag.optional(),
    offset: wholeNumber(0).optional(),
  },
  { view: "report", action: "report" },
)

export const teamTool: Tool = {
  name: "team",
  description: "Members, roles and how they are.",
  properties: {
    report: described("overlaps: files that two members change", {
      type: "string",
      enum: REPORTS.filter((one) => one !== "usage"),
    }),
    offset: INTEGER,
  },
  isReadOnly: true,
  async run(args, caller) {
    const { report, standup, since, offset } = parseInput(teamArguments, args)
    const inParts = async (name: string, whole: string) => ({
      text: await paginate({ text: whole, isQuoted: true, tool: "team", args: { report: name } }, caller, offset),
    })
    if (standup || report === "standup") return inParts("standup", (await caller.call("standup", {})).markdown)
    if (report === "overlaps") return inParts(report, describeOverlaps(await caller.call("overlaps", {})).join("\n"))
    if (report === "usage") return { text: frameUsage(await caller.call("usage", { since })) }
    const me = await caller.call("me", {})
    const { members, pending } = await caller.call("status", {})
    const active = members.filter(({ state }) => state !== "retired")
    // A stall's text may quote its agent, so it goes behind a bar.
    const stalls = findOutages(active, Date.now(), { hasQuotes: true }).map(
      (outage) => `Stalled (what helps: ${outage.command}) | ${oneLine(outage.text, 600)}`,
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
