import type { Envelope } from "../../contract/envelope.js"
import type { Kind, Mode, Priority } from "../../contract/kinds.js"
import type { DataQuote } from "../../contract/quote.js"
import { EarshotError, errorCode } from "../../core/errors.js"
import { sendNoticeCausedBy } from "../mail/chains.js"
import { composeDraft } from "../mail/compose.js"
import { sendNotice } from "../mail/notices.js"
import type { QuotingText } from "../mail/quotes.js"
import { applyKindDefaults } from "../mail/stages/kind-defaults.js"
import { resolveRecipients } from "../mail/stages/recipients.js"
import { applyRules } from "../mail/stages/rules.js"
import { isDatabaseFailure } from "../store/database.js"
import type { Context, SendContext, WriteCall, WriteContext } from "../team/context.js"
import { hasRole, type Teammate } from "../team/teammate.js"
import { quoteTitle } from "./authorship.js"
import { formatTaskId, type StoredTask } from "./tasks.js"

// Who hears of a task, and how. Nobody is told of their own actions.

/** For what is shown and not stored. Stored text needs `quoteTitle`, which records the quote. */
export function taskLabel(task: StoredTask): string {
  return quoteTitle(task).text
}

export function activeExcept(members: readonly Teammate[], ...others: (Teammate | null | undefined)[]): Teammate[] {
  const distinct = new Map(members.map((member) => [member.id, member]))
  return [...distinct.values()].filter(({ id, retired }) => !retired && !others.some((other) => other?.id === id))
}

/** Who decides about a task: the agent that asked for it and the leads, else a human. */
export function decidersOf({ roster }: Context, task: StoredTask, actor: Teammate | null): Teammate[] {
  const creator = roster.get(task.creator)
  const leads =
    hasRole(creator, ["lead"]) && !creator.retired ? [] : roster.active.filter((member) => hasRole(member, ["lead"]))
  const agents = activeExcept([...(creator.human ? [] : [creator]), ...leads], actor)
  if (agents.length > 0 || creator.id === actor?.id || actor?.human) return agents
  return creator.human && !creator.retired ? [creator] : roster.humans
}

export function mayDecide(member: Teammate, task: StoredTask): boolean {
  return member.human || member.id === task.creator || hasRole(member, ["lead"])
}

/** For what the hub finds out by itself, which somebody must hear. */
export function decidersOrHumans(context: Context, task: StoredTask, about: Teammate | null): Teammate[] {
  const deciders = decidersOf(context, task, about)
  return deciders.length > 0 ? deciders : activeExcept(context.roster.humans)
}

/** A line from the hub itself, which wakes by default. A timer's has no speaker, and starts a new chain. */
export async function notify(
  context: WriteContext | WriteCall,
  to: readonly Teammate[],
  task: StoredTask,
  text: QuotingText,
  { kind = "flag", mode }: { kind?: Kind; mode?: Mode } = {},
): Promise<void> {
  const parties = [task.owner ?? task.creator, task.creator]
  if (to.length === 0) return
  const notice = { to, kind, mode, text, ref: { type: "task" as const, value: formatTaskId(task) }, parties }
  await ("speaker" in context ? sendNoticeCausedBy(context, context.speaker, notice) : sendNotice(context, notice))
}

export interface TaskMessage {
  from: Teammate
  to: readonly Teammate[]
  kind: Kind
  text: QuotingText
  mode?: Mode
  priority?: Priority
  data?: unknown
  dataQuotes?: readonly DataQuote[]
  replyTo?: string
}

/** A line on a member's behalf, to which the team's rules apply. If one denies it, the task goes on without it. */
export async function sendOnBehalf(
  context: WriteContext,
  task: StoredTask,
  letter: TaskMessage,
): Promise<{ message: number | null; refusal: string | null }> {
  if (letter.to.length === 0 || letter.from.retired) return { message: null, refusal: null }
  try {
    // A refusal comes before anything is stored, so there is nothing to undo.
    const { event } = await context.sendMessage(...postingOf(context, task, letter), letter.mode)
    return { message: event, refusal: null }
  } catch (cause) {
    return { message: null, refusal: refusalIn(cause) }
  }
}

/** Why the team's rules, as they are now, would refuse the letter. Nothing is sent. */
export async function predictRefusal(
  context: WriteContext,
  task: StoredTask,
  letter: TaskMessage,
): Promise<string | null> {
  if (!context.settings.rules.some(({ then }) => then.deny)) return null
  const [sending, envelope] = postingOf(context, task, letter)
  try {
    const draft = await composeDraft(sending, envelope, null)
    for (const stage of [applyKindDefaults, resolveRecipients, applyRules]) await stage(draft, sending)
    return null
  } catch (cause) {
    return refusalIn(cause)
  }
}

function postingOf(context: WriteContext, task: StoredTask, letter: TaskMessage): [SendContext, Envelope] {
  const { from, to, mode, text, dataQuotes = [], ...rest } = letter
  return [
    { ...context, speaker: from, via: "hub", quotes: [...text.quotes, ...dataQuotes] },
    { ...rest, text: text.text, to: to.map(({ name }) => name), ref: { type: "task", value: formatTaskId(task) } },
  ]
}

function refusalIn(cause: unknown): string {
  if (cause instanceof EarshotError && !isDatabaseFailure(errorCode(cause))) return cause.message
  throw cause
}
