import type { Needs } from "../../contract/member.js"
import type { Standup } from "../../contract/operations/reports.js"
import type { Mood } from "../../contract/settings/voice.js"
import { DAY } from "../../core/duration.js"
import { counted, escapeMarkdown, listed, oneLine, percent } from "../../core/text.js"
import { currentNeedsAndMood } from "../character/condition.js"
import { isWorseMood } from "../character/needs.js"
import { lineFormatter } from "../character/voice.js"
import { locateQuotes, type QuotingText, quoting } from "../mail/quotes.js"
import type { Context } from "../team/context.js"
import { presenceOf } from "../team/presence.js"
import type { Teammate } from "../team/teammate.js"
import { escapeQuotingText, quoteField, quoteTitle } from "../work/authorship.js"
import { taskLabel } from "../work/notify.js"
import type { StoredTask } from "../work/tasks.js"
import { tasksFinishedSince, unfinishedTasks } from "../work/tasks.js"
import { initiatives } from "./next-action.js"
import { viewRelationships } from "./relationships.js"

const MOST_NAMED = 5
const MOST_PAIRS = 12
/** In a larger team, agents with nothing to report share a line. */
const SMALL_TEAM = 10
const FIT_FROM = 0.7

type Section = Standup["agents"][number]
type Day = Record<"done" | "failed" | "blocked", StoredTask[]>

/** `viewer` is a guest, who sees only its own section and pairs. */
export async function standupOf(context: Context, viewer?: Teammate): Promise<Standup> {
  const { roster } = context
  const tasks = await tasksOfTheDay(context)
  const nextFor = await initiatives(context, viewer)
  const agents = viewer ? [viewer] : roster.active.filter(({ human }) => !human)
  const sections: Section[] = []
  const silent: string[] = []
  for (const member of agents) {
    const day = dayOf(tasks, member)
    const isUnused = presenceOf(context, member).lastSeen === null && !member.declared && !member.role
    const next = await nextFor(member)
    const state = await currentNeedsAndMood(context, member)
    const isUneventful =
      Object.values(day).every(({ length }) => length === 0) &&
      !next &&
      !member.rest &&
      !isWorseMood(state?.mood ?? "inspired", "focused")
    if (isUneventful && (agents.length > SMALL_TEAM || (isUnused && agents.length > SMALL_TEAM / 2)))
      silent.push(member.name)
    else
      sections.push({
        name: member.name,
        done: day.done.length,
        failed: day.failed.length,
        blocked: day.blocked.length,
        next,
        markdown: sectionOf(context, member, state, day, next),
      })
  }
  const { pairs } = await viewRelationships(context, viewer)
  // Humans and retired agents have no section, but their tasks count.
  const whole = dayOf(tasks, viewer)
  const total = (state: keyof Day) => `${whole[state].length} ${state}`
  const markdown = [
    "# Standup",
    agents.length > 0
      ? `${viewer ? "Your tasks" : "Tasks"} in the last 24 hours: ${total("done")}, ${total("failed")}. Now: ${total("blocked")}.`
      : "There are no agents on the team yet.",
    ...sections.map((section) => section.markdown),
    ...(silent.length > 0 ? ["## Nothing to report", `${escapeMarkdown(silent.join(", "))}.`] : []),
    ...(pairs.length > 0 ? ["## Working together", describePairs(pairs)] : []),
  ].join("\n\n")
  return { markdown, agents: sections, pairs }
}

/** The team's standup, with its quotes from tasks recorded. */
export async function standupToKeep(context: Context): Promise<QuotingText> {
  const parts = (await tasksOfTheDay(context)).flatMap((task) => [
    quoteTitle(task),
    ...(task.block ? [withBlocker(task)] : []),
  ])
  return locateQuotes((await standupOf(context)).markdown, parts.map(escapeQuotingText))
}

async function tasksOfTheDay({ tx }: Context): Promise<StoredTask[]> {
  return [...(await tasksFinishedSince(tx, tx.now - DAY)), ...(await unfinishedTasks(tx))]
}

function withBlocker(task: StoredTask): QuotingText {
  return quoting`${quoteTitle(task)} (${quoteField(task, "block", oneLine(task.block?.why ?? "", 100))})`
}

/** One member's, or the whole team's. */
function dayOf(tasks: readonly StoredTask[], member: Teammate | undefined): Day {
  // A task can be blocked before anybody owns it.
  const own = tasks.filter(({ owner, creator }) => !member || (owner ?? creator) === member.id)
  const inState = (wanted: keyof Day) => own.filter(({ state }) => state === wanted)
  return { done: inState("done"), failed: inState("failed"), blocked: inState("blocked") }
}

function sectionOf(
  { tx, settings }: Context,
  member: Teammate,
  state: { needs: Needs; mood: Mood } | null,
  { done, failed, blocked }: Day,
  next: string | null,
): string {
  const mood = state?.mood ?? "focused"
  const isLow =
    state &&
    (member.rest || isWorseMood(mood, "focused") || state.needs.energy < (settings.character?.lines.lowBelow ?? 0))
  // The words change from day to day, and differ between two agents with one voice.
  const say = lineFormatter(
    settings,
    member,
    isLow && !isWorseMood(mood, "focused") ? "tired" : mood,
    Math.floor(tx.now / DAY) + member.id,
  )
  const named = (tasks: StoredTask[], describe = taskLabel) => {
    const rest = tasks.length > MOST_NAMED ? [`and ${tasks.length - MOST_NAMED} more`] : []
    return escapeMarkdown([...tasks.slice(0, MOST_NAMED).map(describe), ...rest].join(", "))
  }
  const tally = (tasks: StoredTask[]) => ({ count: String(tasks.length), tasks: named(tasks) })
  const isFit = state && !isLow && mood === "inspired" && state.needs.energy >= FIT_FROM
  const points = [
    done.length > 0 ? say("done", tally(done)) : say("noneDone", {}),
    failed.length > 0 && say("failed", tally(failed)),
    blocked.length > 0 && say("blocked", { tasks: named(blocked, (task) => withBlocker(task).text) }),
    next ? say("next", { action: escapeMarkdown(next) }) : say("nothingNext", {}),
    isLow && say("needsRecovery", {}),
    isFit && say("fit", {}),
  ]
  const facts =
    state &&
    [mood.replace("_", " "), `energy ${percent(state.needs.energy)}`, member.rest && "resting"]
      .filter(Boolean)
      .join(", ")
  return [
    `## ${escapeMarkdown(member.name + (member.role ? ` (${oneLine(member.role, 40)})` : ""))}`,
    facts && `*${facts}.* ${say("standup", {})}`.trim(),
    points
      .filter(Boolean)
      .map((point) => `- ${point}`)
      .join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n")
}

function describePairs(pairs: Standup["pairs"]): string {
  const lines = pairs
    .slice(0, MOST_PAIRS)
    .map(
      ({ members, level, health, interactions }) =>
        `- ${escapeMarkdown(listed(members))}: ${level === "poor" ? "**poor**" : level} (${health.toFixed(2)}, ${counted(interactions, "message")})`,
    )
  const rest = pairs.slice(MOST_PAIRS)
  const counts = ["poor", "fair", "good"].flatMap((wanted) => {
    const count = rest.filter(({ level }) => level === wanted).length
    return count > 0 ? [`${count} ${wanted}`] : []
  })
  return [...lines, ...(rest.length > 0 ? [`- Other pairs: ${listed(counts)}`] : [])].join("\n")
}
