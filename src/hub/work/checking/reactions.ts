import { settingsApplied, trustChanged } from "../../../contract/events/team.js"
import { taskChanged } from "../../../contract/events/work.js"
import { MINUTE } from "../../../core/duration.js"
import { quoted } from "../../../core/text.js"
import { query } from "../../store/query.js"
import { cancelTimer, setTimer } from "../../store/timers.js"
import { type Reaction, reaction, type TimerHandlers, type WriteContext } from "../../team/context.js"
import { notifyWorkers } from "../../team/team-services.js"
import { startAfterCheck } from "../code/tracking.js"
import { muteIfQueued, withdrawIfUnseen } from "../owner-mail.js"
import { findUnfinished, requireTask, type StoredTask, unfinishedTasks, updateTask } from "../tasks.js"
import { reportObstacle, withdrawObstacle } from "./obstacles.js"

// A task stops being `checking` in many ways: by a result, a handoff, an edit, a cancellation. None of them needs to know
// of the check, since it is brought in line here after every change to its task.

const TIMER = "check"
const TIMER_INTERVAL = MINUTE

const selectHubs = query(({ db }) => db.selectFrom("hubs").select("id"))

/** Makes one change at a time. Each change brings it here again. */
async function followTask(change: WriteContext, task: StoredTask): Promise<void> {
  const { tx } = change
  const { check, state, block } = task
  if (!check) return
  notifyWorkers(tx)
  await keepHubRunning(change, task)
  if (check.notice !== undefined && state !== "active") {
    // A blocked task comes back to its owner, who will then need the output.
    if (state === "blocked" || !(await withdrawIfUnseen(change, check.notice, null)))
      await muteIfQueued(change, check.notice)
    await updateTask(tx, task, { check: { ...check, notice: undefined } })
  } else if (check.pending && state !== "checking" && block?.formerState !== "checking") {
    await withdrawObstacle(change, task)
    await updateTask(tx, task, { check: { ...check, pending: null } })
  } else if (task.result !== null && state === "active")
    await updateTask(tx, task, { result: null, data: null, codeStart: await startAfterCheck(change, task) })
  else if (task.result !== null && (state === "cancelled" || (block?.formerState ?? state) === "open"))
    await updateTask(tx, task, { result: null, data: null })
}

/** A hub with a timer ahead doesn't stop as idle. */
function keepHubRunning({ tx }: WriteContext, { number, state, check }: StoredTask): Promise<void> {
  const timer = { kind: TIMER, subject: number }
  const isUnderWay = state === "checking" && !check?.pending?.obstacle
  return isUnderWay ? setTimer(tx, timer, tx.now + TIMER_INTERVAL, { wakingTime: true }) : cancelTimer(tx, timer)
}

/** Of several hubs, the only one that can run the check may have stopped. */
async function lookForHub(change: WriteContext, number: number): Promise<void> {
  const { tx, isShared } = change
  const task = await findUnfinished(tx, number)
  const pending = task?.state === "checking" ? task.check?.pending : null
  if (!task || !pending) return
  if (!isShared || (await tx.all(selectHubs)).some(({ id }) => id === pending.hub)) return keepHubRunning(change, task)
  const why = `the hub on ${quoted(pending.host.machine)}, which has its worktree, is not running`
  await reportObstacle(change, task, { cause: "no_hub", why })
}

async function reconsiderChecks({ tx }: WriteContext): Promise<void> {
  if ((await unfinishedTasks(tx)).some(({ state }) => state === "checking")) notifyWorkers(tx)
}

export const checkTimers: TimerHandlers = { [TIMER]: lookForHub }

export const checkReactions: Reaction[] = [
  reaction(taskChanged, async (change, { number }) =>
    followTask(change, (await findUnfinished(change.tx, number)) ?? (await requireTask(change.tx, number))),
  ),
  reaction(settingsApplied, reconsiderChecks),
  reaction(trustChanged, reconsiderChecks),
]
