import { memberJoined, memberRetired, settingsApplied, teamResumed, trustChanged } from "../../contract/events/team.js"
import { type Reaction, reaction, type TimerHandlers, type WriteContext } from "../team/context.js"
import { notifyWorkers } from "../team/team-services.js"
import { onTurnTimer, TURN_TIMER } from "../turns/engine.js"
import { endBackOff, reviewHosting } from "./hosting.js"

export const hostedTimers: TimerHandlers = {
  [TURN_TIMER]: onTurnTimer,
}

export const hostedReactions: Reaction[] = [
  reaction(settingsApplied, reviewAll),
  reaction(trustChanged, reviewAll),
  reaction(teamResumed, async (change, { member }) => {
    const { roster } = change
    const meant = member === null ? roster.all : (roster.findGroup(member)?.members ?? [roster.require(member)])
    for (const { id, hosting } of meant) if (hosting) await endBackOff(change, id)
  }),
  ...[memberJoined, memberRetired].map((event) =>
    reaction(event, async ({ tx }, { memberId }) => void tx.toNotify.add(memberId)),
  ),
]

async function reviewAll(change: WriteContext): Promise<void> {
  for (const { id, hosting, declared } of change.roster.all) {
    if (!hosting && !declared?.run) continue
    await reviewHosting(change, id)
    await endBackOff(change, id)
  }
  notifyWorkers(change.tx)
}
