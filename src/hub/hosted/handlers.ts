import { memberJoined, memberRetired, settingsApplied, trustChanged } from "../../contract/events/team.js"
import { type Reaction, reaction, type WriteContext } from "../team/context.js"
import { notifyWorkers } from "../team/team-services.js"
import { retryNow } from "../turns/retries.js"
import { syncHosting } from "./hosting.js"

export const hostedReactions: Reaction[] = [
  reaction(settingsApplied, syncAll),
  reaction(trustChanged, syncAll),
  ...[memberJoined, memberRetired].map((event) =>
    reaction(event, async ({ tx }, { memberId }) => void tx.toNotify.add(memberId)),
  ),
]

async function syncAll(change: WriteContext): Promise<void> {
  for (const { id, hosting, declared } of change.roster.all) {
    if (!hosting && !declared?.run) continue
    await syncHosting(change, id)
    await retryNow(change, id)
  }
  notifyWorkers(change.tx)
}
