import { memberCameBack } from "../../contract/events/character.js"
import { MINUTE } from "../../core/duration.js"
import { cancelTimer, setTimer } from "../store/timers.js"
import { rateLimitOf } from "../team/ability.js"
import type { WriteContext } from "../team/context.js"
import { conditionOf, type RedirectedWork, updateCondition } from "./condition.js"

// Records what went to an agent's buffer, so that the agent can be caught up. A rest keeps its own record, also when a
// rate limit began it, so no work is reported twice.

export const COVER_TIMER = "cover"
const MAX_RECORDED = 20

type Work = { task: number } | { asker: number }

export async function recordRedirected(context: WriteContext, id: number, work: Work): Promise<void> {
  const { tx, roster } = context
  const member = roster.get(id)
  if (member.rest) return void (await roster.save(tx, { ...member, rest: withWork(member.rest, work) }))
  const { covered } = await conditionOf(tx, id)
  await updateCondition(tx, id, { covered: withWork(covered ?? { tasks: [], requests: 0, askers: [] }, work) })
  await endCoverIfDue(context, id)
}

function withWork<Earlier extends RedirectedWork>(earlier: Earlier, work: Work): Earlier {
  const latest = (list: readonly number[], one: number) => [...new Set([...list, one])].slice(-MAX_RECORDED)
  return "task" in work
    ? { ...earlier, tasks: latest(earlier.tasks, work.task) }
    : { ...earlier, requests: earlier.requests + 1, askers: latest(earlier.askers, work.asker) }
}

/** Has the agent caught up if its rate limit is over, and otherwise sets the timer for when it should be. */
export async function endCoverIfDue(context: WriteContext, id: number): Promise<void> {
  const { tx, roster } = context
  const { covered } = await conditionOf(tx, id)
  if (!covered) return
  const timer = { kind: COVER_TIMER, subject: id }
  const limit = rateLimitOf(context, roster.get(id))
  if (limit) {
    const due = limit.until !== null && limit.until > tx.now ? limit.until : tx.now + MINUTE
    return setTimer(tx, timer, due, { canWait: true })
  }
  await cancelTimer(tx, timer)
  await updateCondition(tx, id, { covered: null })
  if (!roster.get(id).retired) tx.emit(memberCameBack, {}, { memberId: id, restedSince: null, ...covered })
}
