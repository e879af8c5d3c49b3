import type { Envelope } from "../../contract/envelope.js"
import type { Kind, Mode, Priority } from "../../contract/kinds.js"
import type { DataQuote } from "../../contract/quote.js"
import { codeOf, EarshotError } from "../../core/errors.js"
import { sendNoticeCausedBy } from "../mail/chains.js"
import { composeDraft } from "../mail/compose.js"
import { sendNotice } from "../mail/notices.js"
import type { Wording } from "../mail/quotes.js"
import { applyKindDefaults } from "../mail/stages/kind-defaults.js"
import { resolveRecipients } from "../mail/stages/recipients.js"
import { applyRules } from "../mail/stages/rules.js"
import { isDatabaseFault } from "../store/database.js"
import type { Change, Command, Context, Sending } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { hasRole } from "../team/teammate.js"
import { titleOf } from "./authorship.js"
import { idOf, type StoredTask } from "./tasks.js"

// Who hears of a task, and how. Nobody is told of their own actions.

/** For what is shown and not stored. Stored text needs `titleOf`, which records the quote. */
export function nameOf(task: StoredTask): string {
  return titleOf(task).text
}

export function except(members: readonly Teammate[], ...others: (Teammate | null | undefined)[]): Teammate[] {
  const distinct = new Map(members.map((member) => [member.id, member]))
  return [...distinct.values()].filter(({ id, retired }) => !retired && !others.some((other) => other?.id === id))
}

/** Who decides about a task: the agent that asked for it and the leads, else a human. */
export function decidersOf({ roster }: Context, task: StoredTask, actor: Teammate | null): Teammate[] {
  const creator = roster.get(task.creator)
  const leads =
    hasRole(creator, ["lead"]) && !creator.retired ? [] : roster.active.filter((member) => hasRole(member, ["lead"]))
  const agents = except([...(creator.human ? [] : [creator]), ...leads], actor)
  if (agents.length > 0 || creator.id === actor?.id || actor?.human) return agents
  return creator.human && !creator.retired ? [creator] : roster.humans
}

export function mayDecide(member: Teammate, task: StoredTask): boolean {
  return member.human || member.id === task.creator || hasRole(member, ["lead"])
}

/** For what the hub finds out by itself, which somebody must hear. */
export function decidersOrHumans(context: Context, task: StoredTask, about: Teammate | null): Teammate[] {
  const deciders = decidersOf(context, task, about)
  return deciders.length > 0 ? deciders : except(context.roster.humans)
}

/** A line from the hub itself, which wakes by default. A timer's has no speaker, and starts a new chain. */
export async function tell(
  change: Change | Command,
  to: readonly Teammate[],
  task: StoredTask,
  text: Wording,
  { kind = "flag", mode }: { kind?: Kind; mode?: Mode } = {},
): Promise<void> {
  const parties = [task.owner ?? task.creator, task.creator]
  if (to.length === 0) return
  const notice = { to, kind, mode, text, ref: { type: "task" as const, value: idOf(task) }, parties }
  await ("speaker" in change ? sendNoticeCausedBy(change, change.speaker, notice) : sendNotice(change, notice))
}

export interface Letter {
  from: Teammate
  to: readonly Teammate[]
  kind: Kind
  text: Wording
  mode?: Mode
  priority?: Priority
  data?: unknown
  dataQuotes?: readonly DataQuote[]
  replyTo?: string
}

/** A line on a member's behalf, to which the team's rules apply. If one denies it, the task goes on without it. */
export async function writeFor(
  change: Change,
  task: StoredTask,
  letter: Letter,
): Promise<{ message: number | null; refusal: string | null }> {
  if (letter.to.length === 0 || letter.from.retired) return { message: null, refusal: null }
  try {
    // A refusal comes before anything is stored, so there is nothing to undo.
    const { event } = await change.post(...postingOf(change, task, letter), letter.mode)
    return { message: event, refusal: null }
  } catch (cause) {
    return { message: null, refusal: refusalIn(cause) }
  }
}

/** Why the team's rules, as they are now, would refuse the letter. Nothing is sent. */
export async function foreseeRefusal(change: Change, task: StoredTask, letter: Letter): Promise<string | null> {
  if (!change.settings.rules.some(({ then }) => then.deny)) return null
  const [sending, envelope] = postingOf(change, task, letter)
  try {
    const draft = await composeDraft(sending, envelope, null)
    for (const stage of [applyKindDefaults, resolveRecipients, applyRules]) await stage(draft, sending)
    return null
  } catch (cause) {
    return refusalIn(cause)
  }
}

function postingOf(change: Change, task: StoredTask, letter: Letter): [Sending, Envelope] {
  const { from, to, mode, text, dataQuotes = [], ...rest } = letter
  return [
    { ...change, speaker: from, via: "hub", quotes: [...text.quotes, ...dataQuotes] },
    { ...rest, text: text.text, to: to.map(({ name }) => name), ref: { type: "task", value: idOf(task) } },
  ]
}

function refusalIn(cause: unknown): string {
  if (cause instanceof EarshotError && !isDatabaseFault(codeOf(cause))) return cause.message
  throw cause
}
