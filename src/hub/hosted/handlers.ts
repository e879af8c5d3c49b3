import { memberJoined, memberRetired, resumed, settingsApplied, trustChanged } from "../../contract/events/team.js"
import { type Change, type Reaction, reaction, type TimerHandlers } from "../team/context.js"
import { hintTheHub } from "../team/team-services.js"
import { onTurnTimer, TURN_TIMER } from "./claims.js"
import { endBackOff, reviewHosting } from "./hosting.js"

export const runnerTimers: TimerHandlers = {
  [TURN_TIMER]: onTurnTimer,
}

export const runnerReactions: Reaction[] = [
  reaction(settingsApplied, reviewAll),
  reaction(trustChanged, reviewAll),
  reaction(resumed, async (change, { member }) => {
    const { roster } = change
    const meant = member === null ? roster.all : (roster.findGroup(member)?.members ?? [roster.require(member)])
    for (const { id, hosting } of meant) if (hosting) await endBackOff(change, id)
  }),
  ...[memberJoined, memberRetired].map((event) =>
    reaction(event, async ({ tx }, { memberId }) => void tx.hinted.add(memberId)),
  ),
]

async function reviewAll(change: Change): Promise<void> {
  for (const { id, hosting, declared } of change.roster.all) {
    if (!hosting && !declared?.run) continue
    await reviewHosting(change, id)
    await endBackOff(change, id)
  }
  hintTheHub(change.tx)
}
