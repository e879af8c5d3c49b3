import { restBegan, restEnded } from "../../contract/events/character.js"
import {
  messageWithdrawn,
  requestAnswered,
  requestDeclined,
  requestOpened,
  requestReopened,
  requestTimedOut,
} from "../../contract/events/mail.js"
import { wakeFailed } from "../../contract/events/sessions.js"
import { stallCheckDue } from "../../contract/events/stalls.js"
import {
  activityChanged,
  memberRenamed,
  memberRetired,
  settingsApplied,
  teamPaused,
  teamResumed,
} from "../../contract/events/team.js"
import { taskChanged } from "../../contract/events/work.js"
import { SECOND } from "../../core/duration.js"
import { setTimerNoLaterThan } from "../store/timers.js"
import { optionalReaction, type Reaction, reaction, type TimerHandlers, type WriteContext } from "../team/context.js"
import { notifyWorkers } from "../team/team-services.js"
import { unfinishedTasks } from "../work/tasks.js"
import { checkStalls, STALL_TIMER } from "./check.js"

// When stalls are checked. A turn's start or end is checked at once. Tasks, requests and programs' waits can come by the
// thousand, so they share one check a moment later, unless they may well have ended a stall.

const CHECK_AFTER = SECOND

export const stallTimers: TimerHandlers = {
  async [STALL_TIMER.kind](change) {
    await checkStalls(change)
    // The humans' list can grow by the clock alone, and webhooks must hear of that.
    notifyWorkers(change.tx)
  },
}

async function checkNow({ tx }: WriteContext): Promise<void> {
  tx.emit(stallCheckDue, {}, {})
}

const isAnyStalled = ({ roster }: WriteContext) => roster.all.some(({ stall }) => stall)

function checkSoon({ tx }: WriteContext): Promise<void> {
  return setTimerNoLaterThan(tx, STALL_TIMER, tx.now + CHECK_AFTER)
}

/** For a change that makes no work. On a team with no tasks and no stall, it costs no statement. */
async function checkAfterActOf(change: WriteContext, actor: number | null): Promise<void> {
  const { stall, human } = change.roster.get(actor ?? 0)
  if (stall || (human && isAnyStalled(change))) await checkNow(change)
  else if (isAnyStalled(change) || (await unfinishedTasks(change.tx)).length > 0) await checkSoon(change)
}

export const stallReactions: Reaction[] = [
  // A fault in the check must not refuse a hook or a message.
  optionalReaction(stallCheckDue, checkStalls),
  reaction(activityChanged, (change, { memberId }) => {
    const hasTurns = change.roster.get(memberId).turns.latest || change.sessions.of(memberId)
    return hasTurns ? checkNow(change) : checkAfterActOf(change, memberId)
  }),
  reaction(taskChanged, (change) => (isAnyStalled(change) ? checkNow(change) : checkSoon(change))),
  reaction(requestOpened, checkSoon),
  reaction(requestReopened, checkSoon),
  ...[requestAnswered, requestDeclined, requestTimedOut, messageWithdrawn].map((event) =>
    reaction<object>(event, (change, _, __, actor) => checkAfterActOf(change, actor)),
  ),
  ...[settingsApplied, teamPaused, teamResumed, restBegan, restEnded, memberRenamed, memberRetired, wakeFailed].map(
    (event) => reaction<object>(event, checkNow),
  ),
]
