import { codeOf, EarshotError } from "../core/errors.js"
import { oneLine } from "../core/text.js"
import { sendNoticeCausedBy } from "../mail/chains.js"
import type { Kind, Mode, Priority } from "../mail/kinds.schema.js"
import type { Receipt } from "../mail/message.schema.js"
import { sendNotice } from "../mail/notices.js"
import { isDatabaseFault } from "../store/database.js"
import type { Change, Command, Context } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { hasRole } from "../team/teammate.js"
import { named } from "./task-wording.js"
import { idOf, type StoredTask } from "./tasks.js"

// Who hears of a task, and how. Nobody is told of their own actions.

export function nameOf(task: StoredTask): string {
  return named(idOf(task), task.title)
}

/** Someone's words inside one of the hub's lines. The task has the whole of them. */
export function excerpt(text: string | null, longest = 200): string {
  const line = oneLine(text ?? "", longest)
  return /[.!?…]$/.test(line) ? line : `${line}.`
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

/** A line from the hub itself, which wakes. A timer's has no speaker, and starts a new chain. */
export async function tell(
  change: Change | Command,
  to: readonly Teammate[],
  task: StoredTask,
  text: string,
  kind: Kind = "flag",
): Promise<void> {
  const parties = [task.owner ?? task.creator, task.creator]
  if (to.length === 0) return
  const notice = { to, kind, text, ref: { type: "task" as const, value: idOf(task) }, parties }
  await ("speaker" in change ? sendNoticeCausedBy(change, change.speaker, notice) : sendNotice(change, notice))
}

interface Letter {
  from: Teammate
  to: readonly Teammate[]
  kind: Kind
  text: string
  mode?: Mode
  priority?: Priority
  data?: unknown
  replyTo?: string
}

/** A line on a member's behalf, to which the team's rules apply. If one denies it, the task goes on without it. */
export async function writeFor(
  change: Change,
  task: StoredTask,
  { from, to, mode, ...rest }: Letter,
): Promise<Receipt | null> {
  if (to.length === 0 || from.retired) return null
  const envelope = { ...rest, to: to.map(({ name }) => name), ref: { type: "task" as const, value: idOf(task) } }
  try {
    // A refusal comes before anything is stored, so there is nothing to undo.
    return await change.post({ ...change, speaker: from, via: "hub" }, envelope, mode)
  } catch (cause) {
    if (cause instanceof EarshotError && !isDatabaseFault(codeOf(cause))) return null
    throw cause
  }
}
