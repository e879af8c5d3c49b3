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
import { describeAbsence } from "../team/presence.js"
import { hasRole, type Teammate } from "../team/teammate.js"
import { quoteTitle } from "./authorship.js"
import { formatTaskId, type StoredTask } from "./tasks.js"

// Who is told about a task, and how. Nobody is told of their own actions.

/** For text that isn't stored. Stored text needs `quoteTitle`, which records the quote. */
export function taskLabel(task: StoredTask): string {
  return quoteTitle(task).text
}

type MaybeMember = Teammate | null | undefined

/** The distinct members that haven't retired, without `excluded`. */
export function activeExcept(members: readonly MaybeMember[], ...excluded: MaybeMember[]): Teammate[] {
  const distinct = new Map(members.flatMap((member) => (member ? [[member.id, member] as const] : [])))
  return [...distinct.values()].filter(({ id, retired }) => !retired && !excluded.some((other) => other?.id === id))
}

export function ownerOf({ roster }: Context, { owner }: StoredTask): Teammate | null {
  return owner === null ? null : roster.get(owner)
}

export function membersWithRole({ roster }: Context, roles: readonly string[]): Teammate[] {
  return roster.active.filter((member) => hasRole(member, roles))
}

/** Who decides about a task: the agent that created it and the leads, or else a human. */
export function decidersOf(context: Context, task: StoredTask, actor: Teammate | null): Teammate[] {
  const creator = context.roster.get(task.creator)
  const leads = hasRole(creator, ["lead"]) && !creator.retired ? [] : membersWithRole(context, ["lead"])
  const agents = activeExcept([creator.human ? null : creator, ...leads], actor)
  if (agents.length > 0 || creator.id === actor?.id || actor?.human) return agents
  return creator.human && !creator.retired ? [creator] : context.roster.humans
}

export function mayDecide(member: Teammate, task: StoredTask): boolean {
  return member.human || member.id === task.creator || hasRole(member, ["lead"])
}

/** For news that somebody must hear, even if the only decider is the member that it is about. */
export function decidersOrHumans(context: Context, task: StoredTask, about: Teammate | null): Teammate[] {
  const deciders = decidersOf(context, task, about)
  return deciders.length > 0 ? deciders : context.roster.humans
}

/** A note for the caller, if the member won't see its mail now. */
export function absenceNotes(context: Context, member: Teammate): string[] {
  const absence = member.paused ? "paused" : describeAbsence(context, member)
  return absence ? [`${member.name} is ${absence}.`] : []
}

/** Sends a system notice, which wakes by default and continues the caller's chain, if any. Returns `to`. */
export async function notify(
  context: WriteContext | WriteCall,
  to: Teammate[],
  task: StoredTask,
  text: QuotingText,
  { kind = "flag", mode }: { kind?: Kind; mode?: Mode } = {},
): Promise<Teammate[]> {
  if (to.length === 0) return to
  const parties = [task.owner ?? task.creator, task.creator]
  const notice = { to, kind, mode, text, ref: { type: "task" as const, value: formatTaskId(task) }, parties }
  await ("speaker" in context ? sendNoticeCausedBy(context, context.speaker, notice) : sendNotice(context, notice))
  return to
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

/** Sends in a member's name, through the stages. If a rule refuses the message, the change to the task still stands. */
export async function sendOnBehalf(
  context: WriteContext,
  task: StoredTask,
  mail: TaskMessage,
): Promise<{ message: number | null; refusal: string | null }> {
  if (mail.to.length === 0 || mail.from.retired) return { message: null, refusal: null }
  try {
    // A refusal comes before anything is stored, so there is nothing to undo.
    const { event } = await context.sendMessage(...toEnvelope(context, task, mail), mail.mode)
    return { message: event, refusal: null }
  } catch (cause) {
    return { message: null, refusal: refusalReason(cause) }
  }
}

/** Why the team's current rules would refuse the message, if they would. Nothing is sent. */
export async function predictRefusal(
  context: WriteContext,
  task: StoredTask,
  mail: TaskMessage,
): Promise<string | null> {
  if (!context.settings.rules.some(({ then }) => then.deny)) return null
  const [sending, envelope] = toEnvelope(context, task, mail)
  try {
    const draft = await composeDraft(sending, envelope, null)
    for (const stage of [applyKindDefaults, resolveRecipients, applyRules]) await stage(draft, sending)
    return null
  } catch (cause) {
    return refusalReason(cause)
  }
}

function toEnvelope(context: WriteContext, task: StoredTask, mail: TaskMessage): [SendContext, Envelope] {
  const { from, to, mode, text, dataQuotes = [], ...rest } = mail
  return [
    // The caller's place is left out, since it would read as where to do the task.
    { ...context, speaker: from, via: "hub", place: undefined, quotes: [...text.quotes, ...dataQuotes] },
    { ...rest, text: text.text, to: to.map(({ name }) => name), ref: { type: "task", value: formatTaskId(task) } },
  ]
}

function refusalReason(cause: unknown): string {
  if (cause instanceof EarshotError && !isDatabaseFailure(errorCode(cause))) return cause.message
  throw cause
}
