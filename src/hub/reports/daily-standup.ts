import { messageSent } from "../../contract/events/mail.js"
import { settingsApplied } from "../../contract/events/team.js"
import { taskChanged } from "../../contract/events/work.js"
import { nextScheduledTime } from "../../contract/settings/reports.js"
import { DAY } from "../../core/duration.js"
import { sendNotice } from "../mail/notices.js"
import { query } from "../store/query.js"
import { cancelTimer, dueTimeOf, setTimer } from "../store/timers.js"
import type { ReadTransaction } from "../store/transaction.js"
import { type Reaction, reaction, type WriteContext } from "../team/context.js"
import { standupWithQuotes } from "./standup.js"

// Sends the standup to the humans on schedule. The day's first activity sets the timer, so a quiet day has no standup.

export const STANDUP_TIMER = { kind: "standup", subject: 0 }

const selectLatestAction = query(({ selectFrom }) =>
  selectFrom("events").select("at").where("actor", ">", 0).orderBy("seq", "desc").limit(1),
)

/** Cached, since every message checks whether the timer is set. */
async function loadSchedule(tx: ReadTransaction): Promise<{ due: number | null }> {
  return { due: await dueTimeOf(tx, STANDUP_TIMER) }
}

async function schedule({ tx, settings }: WriteContext): Promise<void> {
  const due = settings.standup && nextScheduledTime(settings.standup, tx.now)
  const cached = await tx.cached(loadSchedule)
  if (cached.due === due) return
  cached.due = due
  await (due === null ? cancelTimer(tx, STANDUP_TIMER) : setTimer(tx, STANDUP_TIMER, due, { canWait: true }))
}

async function scheduleIfUnset(context: WriteContext): Promise<void> {
  if (context.settings.standup && (await context.tx.cached(loadSchedule)).due === null) await schedule(context)
}

export const standupReactions: Reaction[] = [
  reaction(messageSent, async (context, { via }) => {
    if (via !== "hub") await scheduleIfUnset(context)
  }),
  reaction(taskChanged, scheduleIfUnset),
  reaction(settingsApplied, async (context) => {
    const { due } = await context.tx.cached(loadSchedule)
    if (due !== null && due > context.tx.now) await schedule(context)
  }),
]

export async function sendStandup(context: WriteContext): Promise<void> {
  const { tx, roster, settings } = context
  ;(await tx.cached(loadSchedule)).due = null
  // A hub that was down at the due time sends the standup when it starts, unless nobody has acted in the last day.
  const isStale = ((await tx.first(selectLatestAction))?.at ?? 0) < tx.now - DAY
  if (!settings.standup || isStale || roster.active.every(({ human }) => human)) return
  await sendNotice(context, { to: roster.humans, kind: "status_update", text: await standupWithQuotes(context) })
}
