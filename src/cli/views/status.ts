import type { Member } from "../../contract/member.js"
import type { Pending, Status } from "../../contract/operations/reports.js"
import { describeConflicts } from "../../contract/wording/overlaps.js"
import { STALL_LABELS } from "../../contract/wording/stall.js"
import { formatAge, formatDuration } from "../../core/duration.js"
import { counted, listed, oneLine, percent, printable, withCommas } from "../../core/text.js"
import { style, terminalWidth } from "../helpers/terminal.js"
import { viewStall, viewStalls } from "./stalls.js"
import { paddedTable, widthOf } from "./table.js"
import { clockTime } from "./time.js"
import { wrap, wrapParts } from "./wrap.js"

const PENDING_SHOWN = 5
const UNUSED_SHOWN = 4
/** In a larger team each member gets one line, with what fits on it. */
const SMALL_TEAM = 10
const ENERGY_BAR_WIDTH = 5

const NO_AGENTS_YET = `No agents yet. earshot connect sets up your coding clients, and
earshot join NAME adds any other. earshot --help lists all commands.`

const STATE_STYLES: Record<Member["state"], (text: string) => string> = {
  working: style.green,
  idle: style.cyan,
  waiting: style.yellow,
  resting: style.blue,
  offline: style.dim,
  retired: style.dim,
}

export function viewStatus(status: Status): string {
  const { members, pending, pairs } = status
  const width = terminalWidth(80)
  const paragraph = (text: string) => wrap("", text, 2, width)
  const active = members.filter(({ state }) => state !== "retired")
  // `connect` makes a member for each client in each worktree, and most of those may never be used.
  const unused = active.filter(
    ({ human, lastSeen, unread, role, paused, rest, stall }) =>
      !human && !lastSeen && unread === 0 && !role && !paused && !rest && !stall,
  )
  const folded = unused.length > UNUSED_SHOWN ? unused : []
  const poor = pairs.filter(({ level }) => level === "poor").map((pair) => listed(pair.members))
  const more = poor.length > 3 ? `; and ${counted(poor.length - 3, "more pair")}` : ""
  const shown = active.filter((member) => !folded.includes(member))
  const team = [
    ...viewTeam(shown, width),
    ...(folded.length > 0 ? [style.dim(paragraph(`Not seen yet: ${folded.map(({ name }) => name).join(", ")}.`))] : []),
    ...active.flatMap(({ name, whyNoWake }) =>
      whyNoWake ? [style.dim(paragraph(`${name} will see mail at its next turn: ${whyNoWake}.`))] : [],
    ),
    ...describeDown(active).map(paragraph),
    ...describeBlocked(active).map((line) => style.yellow(paragraph(line))),
    ...describeConflicts(status.conflicts).map((line) => style.yellow(paragraph(line))),
    ...(poor.length > 0 ? [style.yellow(paragraph(`Getting on poorly: ${poor.slice(0, 3).join("; ")}${more}.`))] : []),
    ...(active.length === 1 ? ["", NO_AGENTS_YET] : []),
  ]
  const needs = pending.length > 0 ? viewPending(pending, width) : []
  const stalls = viewStalls(status, width)
  const isWorkStopped = pending.some(({ command }) => command)
  return (isWorkStopped ? [needs, stalls, team] : [stalls, team, needs])
    .flatMap((lines) => (lines.length > 0 ? lines.join("\n") : []))
    .join("\n\n")
}

function describeDown(members: readonly Member[]): string[] {
  const names = members.filter(({ down }) => down).map(({ name }) => name)
  if (names.length === 0) return []
  return [
    `${listed(names)} ${names.length > 1 ? "are down. earshot up brings them" : "is down. earshot up brings it"} back.`,
  ]
}

/** Members that the hub can't run for the same reason share a line. */
function describeBlocked(members: readonly Member[]): string[] {
  const whyOf = ({ hosted }: Member) => hosted?.hindrance?.why
  return [...new Set(members.flatMap((member) => whyOf(member) ?? []))].map((why) => {
    const names = members.filter((member) => whyOf(member) === why).map(({ name }) => name)
    return `${names.length > 1 ? `Each of ${listed(names)}` : names[0]} is ${printable(why)}.`
  })
}

const BLOCKED_LABELS = {
  untrusted: "not trusted",
  no_hub: "no hub runs it",
  unset: "missing its key",
  wake_off: "wake is off",
  budget: "out of budget",
  rate_limit: "rate limited",
  failed: "failed",
}

function describeTokens({ hosted }: Member): string | null {
  if (!hosted?.tokens?.today) return null
  const { today, budget } = hosted.tokens
  return `${withCommas(today)} tokens today${budget ? ` (${percent(today / budget)})` : ""}`
}

function viewTeam(members: readonly Member[], width: number): string[] {
  const isLarge = members.length > SMALL_TEAM
  const startsWith = (hasRoles: boolean) =>
    paddedTable(
      members.map((member) => [
        style.bold(oneLine(member.name, 24)),
        hasRoles ? style.dim(oneLine(member.role ?? "", 13)) : "",
        viewState(member),
        member.mood?.replace("_", " ") ?? "",
        energyBar(member),
      ]),
    )
  const roomy = startsWith(true)
  const starts = width - widthOf(roomy[0] ?? "") >= (isLarge ? 45 : 20) ? roomy : startsWith(false)
  return members.map((member, index) => {
    const start = starts[index] ?? ""
    const facts = factsAbout(member)
    if (isLarge) return (start + oneLine(facts.join(" · "), Math.max(10, width - widthOf(start)))).trimEnd()
    const parts = facts.map((fact) => oneLine(fact, width - 4))
    return wrapParts(start, parts, style.dim(" · "), 4, width)
  })
}

function viewState({ human, state, stall, down }: Member): string {
  if (human) return ""
  if (down && state === "offline") return style.dim("down")
  return stall && stall.cause !== "dialog" ? style.red("stalled") : STATE_STYLES[state](state)
}

function energyBar({ needs, stall }: Member): string {
  if (!needs || stall) return ""
  const filled = Math.round(needs.energy * ENERGY_BAR_WIDTH)
  const colour = needs.energy < 0.3 ? style.red : needs.energy < 0.6 ? style.yellow : style.green
  return `${colour("█".repeat(filled))}${style.dim("░".repeat(ENERGY_BAR_WIDTH - filled))} ${percent(needs.energy).padStart(4)}`
}

/** What the status says about a member, the most important first. */
function factsAbout(member: Member): string[] {
  const { state, stall, human, client, hosted, paused, lastSeen, unread, oldestUnread, wakes, lastInitiative } = member
  const ago = (time: string) => formatAge(time, Date.now())
  // A person isn't connected to anything, so being offline says nothing about them.
  const isQuiet = !human && !hosted && (state === "offline" || (state === "idle" && client !== null))
  return [
    stall && stall.cause !== "dialog" && !hosted?.hindrance && STALL_LABELS[stall.cause],
    paused && "paused",
    state === "waiting" && !human && "waiting for you",
    hosted?.hindrance && BLOCKED_LABELS[hosted.hindrance.code],
    describeReturn(member),
    oldestUnread && `${unread} unread, ${unread > 1 ? "oldest " : ""}${ago(oldestUnread)}`,
    describeCondition(member),
    describeTokens(member),
    isQuiet && (lastSeen ? `seen ${ago(lastSeen)}` : "not seen yet"),
    lastInitiative && `${lastInitiative.text} ${ago(lastInitiative.at)}`,
    wakes > 0 && !human && counted(wakes, "wake"),
  ].filter((fact): fact is string => Boolean(fact))
}

export function describeReturn({ rest, buffer }: Member): string | null {
  if (!rest) return null
  return `${rest.until ? `back at ${clockTime(rest.until)}` : "back when its limit resets"}${buffer ? `, buffer ${buffer}` : ""}`
}

export function describeCondition({ activity, context, headroom }: Member): string {
  const facts = [
    activity && oneLine(activity, 60),
    context !== null && `context ${percent(context)}`,
    headroom !== null && `headroom ${percent(headroom)}`,
  ]
  return facts.filter(Boolean).join(", ")
}

function viewPending(pending: readonly Pending[], width: number): string[] {
  const shown = pending.slice(0, PENDING_SHOWN).flatMap(({ id, kind, from, summary, since, command }) => {
    if (command) return viewStall(summary, command, since, width)
    const waiting = formatDuration(Math.max(1000, Date.now() - Date.parse(since)))
    const heading = `  ${style.bold(id)}  ${kind} from ${from}${["trust", "webhook", "link"].includes(kind) ? "" : `, ${style.dim(`waiting ${waiting}`)}`}`
    const indent = " ".repeat(Math.min(10, widthOf(id) + 4))
    return [heading, wrap(indent, oneLine(summary, 3 * (width - indent.length) - 20), indent.length, width)]
  })
  const hidden = pending.length - PENDING_SHOWN
  return [
    style.yellow(`Needs you (${pending.length})`),
    ...shown,
    ...(hidden > 0 ? [`  and ${hidden} more; earshot status --json lists all`] : []),
    ...[...new Set(pending.slice(0, PENDING_SHOWN).flatMap(howToAnswer))].map((line) => style.dim(line)),
  ]
}

/** Items that are no message or task say in their own summary what to do. */
function howToAnswer({ kind }: Pending): string[] {
  if (["stall", "trust", "permission", "budget", "webhook", "link"].includes(kind)) return []
  if (kind === "blocked_task") return ["earshot task show ID has the whole of a task, and task unblock ID frees it."]
  return ["earshot show ID has the whole of one, and earshot reply ID TEXT answers it."]
}
