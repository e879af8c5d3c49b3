import type { Needs } from "../../contract/member.js"
import type { Standup } from "../../contract/operations/reports.js"
import type { Mood } from "../../contract/settings/voice.js"
import { describeMoreConflicts } from "../../contract/wording/overlaps.js"
import { STALL_LABELS } from "../../contract/wording/stall.js"
import { describeGaps, describeUsage, totalUsage } from "../../contract/wording/usage.js"
import { DAY } from "../../core/duration.js"
import { counted, escapeMarkdown, listed, oneLine, percent } from "../../core/text.js"
import { currentNeedsAndMood, isOutOfAction } from "../character/condition.js"
import { isWorseMood } from "../character/needs.js"
import { lineFormatter } from "../character/voice.js"
import { locateQuotes, type QuotingText, quoting } from "../mail/quotes.js"
import { quoteConflicts } from "../overlaps/conflicts.js"
import type { Context } from "../team/context.js"
import { isDown } from "../team/launch-state.js"
import { isClosed, presenceOf } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { usageOfMembers } from "../usage/report.js"
import { escapeQuotingText, quoteField, quoteTitle } from "../work/authorship.js"
import { taskLabel } from "../work/notify.js"
import { type StoredTask, tasksFinishedSince, unfinishedTasks } from "../work/tasks.js"
import { closedByAnother } from "./credit.js"
import { nextActionFinder } from "./next-action.js"
import { formatOutages } from "./outages.js"
import { viewRelationships } from "./relationships.js"

const MAX_NAMED_TASKS = 5
const MAX_CONFLICTS = 5
const MAX_PAIRS = 12
/** In a larger team, agents with nothing to report share a line. */
const SMALL_TEAM = 10
const MIN_ENERGY_TO_BE_FIT = 0.7

type Section = Standup["agents"][number]
type TasksByState = Record<"done" | "failed" | "blocked" | "checking", StoredTask[]>

/** A `guest` sees only its own section and pairs. */
export async function buildStandup(context: Context, guest?: Teammate): Promise<Standup> {
  const { roster } = context
  const tasks = await standupTasks(context)
  const nextFor = await nextActionFinder(context, guest)
  const agents = guest ? [guest] : roster.agents
  const sections: Section[] = []
  const uneventful: string[] = []
  for (const member of agents) {
    const day = groupByState(tasks, member)
    const isUnused = presenceOf(context, member).lastSeen === null && !member.declared && !member.role
    const next = await nextFor(member)
    const state = await currentNeedsAndMood(context, member)
    const isUneventful =
      Object.values(day).every(({ length }) => length === 0) &&
      !next &&
      !member.rest &&
      !member.stall &&
      !isWorseMood(state?.mood ?? "inspired", "focused")
    if (isUneventful && (agents.length > SMALL_TEAM || (isUnused && agents.length > SMALL_TEAM / 2)))
      uneventful.push(member.name)
    else
      sections.push({
        name: member.name,
        done: day.done.length,
        failed: day.failed.length,
        blocked: day.blocked.length,
        next,
        markdown: formatSection(context, member, state, day, next),
      })
  }
  const { pairs } = await viewRelationships(context, guest)
  // Humans and retired agents have no section, but their tasks count.
  const whole = groupByState(tasks, guest)
  const total = (state: keyof TasksByState) => `${whole[state].length} ${state}`
  const beingChecked = whole.checking.length > 0 ? `, ${whole.checking.length} being checked` : ""
  const stalls = formatOutages(context, agents)
  const markdown = [
    "# Standup",
    ...(stalls ? ["**Stalled**", stalls] : []),
    agents.length > 0
      ? `${guest ? "Your tasks" : "Tasks"} in the last 24 hours: ${total("done")}, ${total("failed")}. Now: ${total("blocked")}${beingChecked}.`
      : "There are no agents on the team yet.",
    ...(await formatSpending(context, guest)),
    ...(guest ? [] : await formatConflicts(context)),
    ...sections.map((section) => section.markdown),
    ...(guest ? [] : formatClosedByHumans(context, tasks)),
    ...(uneventful.length > 0 ? ["## Nothing to report", `${escapeMarkdown(uneventful.join(", "))}.`] : []),
    ...(pairs.length > 0 ? ["## Working together", formatPairs(pairs)] : []),
  ].join("\n\n")
  return { markdown, stalls, agents: sections, pairs }
}

/** The team's standup for sending as a message, with its quotes from tasks recorded so that they can be erased. */
export async function standupWithQuotes(context: Context): Promise<QuotingText> {
  const parts = (await standupTasks(context)).flatMap((task) => [
    quoteTitle(task),
    ...(task.block ? [quoteBlocker(task)] : []),
  ])
  parts.push(...(await quoteConflicts(context)))
  return locateQuotes((await buildStandup(context)).markdown, parts.map(escapeQuotingText))
}

async function formatConflicts(context: Context): Promise<string[]> {
  const all = (await quoteConflicts(context)).map(({ text }) => escapeMarkdown(text))
  const lines = [...all.slice(0, MAX_CONFLICTS), ...describeMoreConflicts(all.length - MAX_CONFLICTS)]
  return lines.length > 0 ? ["**Conflicts**", lines.map((line) => `- ${line}`).join("\n")] : []
}

async function formatSpending(context: Context, guest: Teammate | undefined): Promise<string[]> {
  const members = await usageOfMembers(context, context.tx.now - DAY, guest)
  const total = totalUsage(members)
  if (total.input === null) return []
  return [`Spent in that time: ${describeUsage(total)}. ${escapeMarkdown(describeGaps(members))}`.trim()]
}

async function standupTasks({ tx }: Context): Promise<StoredTask[]> {
  return [...(await tasksFinishedSince(tx, tx.now - DAY)), ...(await unfinishedTasks(tx))]
}

function quoteBlocker(task: StoredTask): QuotingText {
  return quoting`${quoteTitle(task)} (${quoteField(task, "block", oneLine(task.block?.why ?? "", 100))})`
}

/** One member's tasks, without those that a human closed for it, or else the whole team's. */
function groupByState(tasks: readonly StoredTask[], member: Teammate | undefined): TasksByState {
  // A task that was blocked before anybody owned it counts for its creator.
  const own = tasks.filter(
    (task) => !member || ((task.owner ?? task.creator) === member.id && closedByAnother(task) === undefined),
  )
  const inState = (wanted: keyof TasksByState) => own.filter(({ state }) => state === wanted)
  return {
    done: inState("done"),
    failed: inState("failed"),
    blocked: inState("blocked"),
    checking: inState("checking"),
  }
}

function formatSection(
  context: Context,
  member: Teammate,
  state: { needs: Needs; mood: Mood } | null,
  { done, failed, blocked }: TasksByState,
  next: string | null,
): string {
  const { tx, settings } = context
  const mood = state?.mood ?? "focused"
  const isOut = isOutOfAction(context, member)
  const isLow =
    state &&
    (member.rest || isWorseMood(mood, "focused") || state.needs.energy < (settings.character?.lines.lowBelow ?? 0))
  // The seed varies the wording from day to day, and between two agents with the same voice.
  const seed = Math.floor(tx.now / DAY) + member.id
  const tone = (isLow || isOut) && !isWorseMood(mood, "focused") ? "tired" : mood
  const say = lineFormatter(settings, member, tone, seed)
  const named = (tasks: StoredTask[], describe = taskLabel) => {
    const rest = tasks.length > MAX_NAMED_TASKS ? [`and ${tasks.length - MAX_NAMED_TASKS} more`] : []
    return escapeMarkdown([...tasks.slice(0, MAX_NAMED_TASKS).map(describe), ...rest].join(", "))
  }
  const tally = (tasks: StoredTask[]) => ({ count: String(tasks.length), tasks: named(tasks) })
  const isFit = state && !isLow && !isOut && mood === "inspired" && state.needs.energy >= MIN_ENERGY_TO_BE_FIT
  const points = [
    done.length > 0 ? say("done", tally(done)) : say("noneDone", {}),
    failed.length > 0 && say("failed", tally(failed)),
    blocked.length > 0 && say("blocked", { tasks: named(blocked, (task) => quoteBlocker(task).text) }),
    next ? say("next", { action: escapeMarkdown(next) }) : say("nothingNext", {}),
    isLow && say("needsRecovery", {}),
    isFit && say("fit", {}),
  ]
  const heading = `## ${escapeMarkdown(member.name + (member.role ? ` (${oneLine(member.role, 40)})` : ""))}`
  const facts = state && `${mood.replace("_", " ")}, energy ${percent(state.needs.energy)}`
  const intro = isOut
    ? `*${describeOutOfAction(context, member)}.*`
    : facts && `*${facts}${member.rest ? ", resting" : ""}.* ${say("standup", {})}`.trim()
  const list = points.flatMap((point) => (point ? `- ${point}` : [])).join("\n")
  return [heading, intro, list].filter(Boolean).join("\n\n")
}

function describeOutOfAction(context: Context, member: Teammate): string {
  if (member.stall) return `stalled (${STALL_LABELS[member.stall.cause]})`
  if (isClosed(context, member)) return isDown(member) ? "down" : "closed"
  return STALL_LABELS[member.turns.failure?.kind === "rate_limit" ? "rate_limit" : "api_error"]
}

function formatClosedByHumans({ roster }: Context, tasks: readonly StoredTask[]): string[] {
  const lines = tasks.flatMap((task) => {
    const closer = closedByAnother(task)
    if (closer === undefined || task.owner === null) return []
    const [by, owner] = [roster.get(closer).name, roster.get(task.owner).name]
    return `- ${escapeMarkdown(`${taskLabel(task)}: ${task.state}, by ${by} in place of ${owner}`)}`
  })
  const rest = lines.length > MAX_NAMED_TASKS ? [`- and ${lines.length - MAX_NAMED_TASKS} more`] : []
  return lines.length > 0 ? ["## Closed by a human", [...lines.slice(0, MAX_NAMED_TASKS), ...rest].join("\n")] : []
}

function formatPairs(pairs: Standup["pairs"]): string {
  const lines = pairs.slice(0, MAX_PAIRS).map(({ members, level, health, interactions }) => {
    const details = `${health.toFixed(2)}, ${counted(interactions, "message")}`
    return `- ${escapeMarkdown(listed(members))}: ${level === "poor" ? "**poor**" : level} (${details})`
  })
  const rest = pairs.slice(MAX_PAIRS)
  const counts = ["poor", "fair", "good"].flatMap((wanted) => {
    const count = rest.filter(({ level }) => level === wanted).length
    return count > 0 ? [`${count} ${wanted}`] : []
  })
  return [...lines, ...(rest.length > 0 ? [`- Other pairs: ${listed(counts)}`] : [])].join("\n")
}
