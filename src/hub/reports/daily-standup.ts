import { messageSent } from "../../contract/events/mail.js"
import { settingsApplied } from "../../contract/events/team.js"
import { taskChanged } from "../../contract/events/work.js"
import { nextScheduledTime } from "../../contract/settings/reports.js"
import { DAY } from "../../core/duration.js"
import { sendNotice } from "../mail/notices.js"
import { query } from "../store/query.js"
import { cancelTimer, dueTimeOf, setTimer } from "../store/timers.js"
import type { ReadTransaction } from "../store/transaction.js"
import type { Reaction, WriteContext } from "../team/context.js"
import { reaction } from "../team/context.js"
import { standupToKeep } from "./standup.js"

// The standup that goes to the humans by itself. Its timer is set by the first thing that happens, so a quiet day has none.

export const STANDUP_TIMER = { kind: "standup", subject: 0 }

const selectLatestAction = query(({ db, team }) =>
  db.selectFrom("events").select("at").where("team", "=", team).where("actor", ">", 0).orderBy("seq", "desc").limit(1),
)

/** Remembered, since every message asks. */
async function loadSchedule(tx: ReadTransaction): Promise<{ due: number | null }> {
  return { due: await dueTimeOf(tx, STANDUP_TIMER) }
}

async function schedule({ tx, settings }: WriteContext): Promise<void> {
  const due = settings.standup && nextScheduledTime(settings.standup, tx.now)
  const known = await tx.cached(loadSchedule)
  if (known.due === due) return
  known.due = due
  await (due === null ? cancelTimer(tx, STANDUP_TIMER) : setTimer(tx, STANDUP_TIMER, due, { canWait: true }))
}

async function noteActivity(change: WriteContext): Promise<void> {
  if (change.settings.standup && (await change.tx.cached(loadSchedule)).due === null) await schedule(change)
}

export const standupReactions: Reaction[] = [
  reaction(messageSent, async (change, { via }) => {
    if (via !== "hub") await noteActivity(change)
  }),
  reaction(taskChanged, noteActivity),
  reaction(settingsApplied, async (change) => {
    const { due } = await change.tx.cached(loadSchedule)
    if (due !== null && due > change.tx.now) await schedule(change)
  }),
]

export async function sendStandup(change: WriteContext): Promise<void> {
  const { tx, roster, settings } = change
  ;(await tx.cached(loadSchedule)).due = null
  // A hub that was down at the time sends it when it starts, unless there is nothing left in the last day.
  const isStale = ((await tx.first(selectLatestAction))?.at ?? 0) < tx.now - DAY
  if (!settings.standup || isStale || roster.active.every(({ human }) => human)) return
  await sendNotice(change, { to: roster.humans, kind: "status_update", text: await standupToKeep(change) })
}
