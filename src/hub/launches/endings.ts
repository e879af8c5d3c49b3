import { stallCheckDue } from "../../contract/events/stalls.js"
import { MINUTE, SECOND } from "../../core/duration.js"
import { findPending } from "../mail/queue.js"
import { hasWakeMail } from "../mail/take.js"
import { closeSession } from "../sessions/lifecycle.js"
import { hasWork, loadWorkloads } from "../stalls/workloads.js"
import type { Context, WriteContext } from "../team/context.js"
import { storeHangUp } from "../team/last-seen.js"
import type { Ending, Launch } from "../team/launch-state.js"
import type { Exit } from "../team/turn-state.js"
import { recordExit } from "../turns/client-failures.js"
import { updateTurns } from "../turns/record.js"
import { closedSessions, type Launched, updateLaunch } from "./records.js"

// What follows when a program that earshot started has ended. The rules are the same in tmux and under `earshot run`.

const MAX_RESTARTS = 3
const RESTART_WINDOW = 10 * MINUTE

/** How long a stall's report waits for the decision, which needs the exit status, and then for the new window. */
export const DECIDED_WITHIN = 7 * SECOND
export const BACK_WITHIN = 45 * SECOND
/** How long after the start of a hub `earshot up` may take to start what a reboot has ended. */
export const UP_WITHIN = 15 * SECOND

/** Success, a terminal that was closed, and Ctrl+C. */
const STATUSES_ON_PURPOSE = [0, 129, 130]

/** Whether the program runs, or was ended from outside, as by `earshot down` or a reboot. False after a quit. */
export function wasCutOff({ state, ending }: Launch): boolean {
  return state !== "over" || ending === "closed" || ending === "killed" || (Number(ending) > 128 && ending !== 130)
}

export async function updateExit(change: WriteContext, id: number, changes: Partial<Exit>): Promise<void> {
  const { exit } = change.roster.get(id).turns
  if (exit) await updateTurns(change, id, { exit: { ...exit, ...changes } })
  change.tx.emit(stallCheckDue, {}, {})
}

/** Leaves the program ended, and lets its stall be reported. */
export async function giveUp(change: WriteContext, id: number, note?: string): Promise<void> {
  await updateLaunch(change, id, { state: "over", claim: null })
  await updateExit(change, id, { expectedBy: undefined, note })
}

/** Closes the member's session, which brings its turn's mail again. A program with no session gets its exit too. */
export async function recordGone(change: WriteContext, id: number): Promise<void> {
  const { tx, roster, sessions, lastSeen } = change
  const session = sessions.of(id)
  if (session) await closeSession(change, session, "gone")
  if (roster.get(id).turns.exit) return
  await recordExit(change, id, { wasQuit: false })
  // A client that never opened its window was never seen.
  if (roster.get(id).turns.launch?.program.client && !lastSeen.of(roster.get(id))) return
  lastSeen.record(id, tx.now, { hungUp: true })
  await storeHangUp(change, id)
}

/** Records the end of a running program, and whether it may be started again. */
export async function recordEnding(change: WriteContext, id: number, ending: Ending) {
  await recordGone(change, id)
  const { launch } = (change.roster.get(id) as Launched).turns
  const exit = change.roster.get(id).turns.exit as Exit
  const sessions = await closedSessions(change, id, launch.startedAfter)
  // Some clients report a quit when they are sent a signal.
  const status = ending === 0 && launch.wasSignalled ? "killed" : ending
  await updateLaunch(change, id, { ending: status })
  // Nobody quit a program that went with a reboot, and `earshot up` may be about to start it.
  if (status === "closed" && exit.wasDown) {
    await updateLaunch(change, id, { state: "over", claim: null })
    return updateExit(change, id, { wasQuit: false, note: undefined })
  }
  const wasKilled = status === "killed" || Number(status) > 128
  const wasQuit = status === "closed" || STATUSES_ON_PURPOSE.includes(Number(status)) || (exit.wasQuit && !wasKilled)
  await updateExit(change, id, { wasQuit, expectedBy: change.tx.now + DECIDED_WITHIN, note: undefined })
  if (wasQuit) return giveUp(change, id)

  // A first message wakes nobody, but it is work like the mail that does.
  const { lostMail = [] } = change.roster.get(id).turns
  if (launch.prompt && (await findPending(change.tx, id, launch.prompt.id)))
    await updateTurns(change, id, { lostMail: [...new Set([...lostMail, launch.prompt.seq])] })

  const hasFailed = !wasKilled && !sessions.some(({ hasHadTurn, isGreeted }) => hasHadTurn || isGreeted)
  // The same start would fail in the same way, and a person may have declined one of the client's first questions.
  if (hasFailed && launch.program.client && launch.startedAfter === launch.since)
    return giveUp(change, id, `failed as it started, with status ${ending}`)
  const resuming = hasFailed && launch.resuming === "tried" ? "failed" : "no"
  await updateLaunch(change, id, { state: "ended", resuming })
}

/** Whether a program that has ended has something to do now. Mere mail is no reason to run a command again. */
export async function isWanted(context: Context, member: Launched): Promise<boolean> {
  const { launch } = member.turns
  if (member.paused || member.rest) return false
  if (launch.resuming === "failed") return true
  if (hasWork((await loadWorkloads(context))(member.id))) return true
  return launch.program.client !== null && hasWakeMail(context, member)
}

/** Requests the restart of a program that has ended, if it is wanted and within the limit. Returns the new state. */
export async function decideRestart(change: WriteContext, id: number): Promise<Launch["state"]> {
  const member = change.roster.get(id) as Launched
  const { state, restarts } = member.turns.launch
  if (state !== "ended" || !(await isWanted(change, member))) return state
  const recent = restarts.filter((at) => change.tx.now - at < RESTART_WINDOW)
  if (recent.length >= MAX_RESTARTS) {
    await giveUp(change, id, "isn't started again after three restarts in ten minutes")
    return "over"
  }
  await requestRestart(change, id, { restarts: [...recent, change.tx.now] })
  return "requested"
}

export async function requestRestart(change: WriteContext, id: number, changes: Partial<Launch>): Promise<void> {
  await updateLaunch(change, id, { ...changes, state: "requested" })
  await updateExit(change, id, { expectedBy: change.tx.now + BACK_WITHIN, note: undefined })
  change.tx.toNotify.add(id)
}
