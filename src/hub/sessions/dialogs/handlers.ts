import { memberErased } from "../../../contract/events/archive.js"
import { dialogReleased } from "../../../contract/events/dialogs.js"
import { settingsApplied, trustChanged } from "../../../contract/events/team.js"
import type { dialogOperations } from "../../../contract/operations/dialogs.js"
import { type Handlers, type Reaction, reaction, type WriteContext } from "../../team/context.js"
import { REMOTE_DIALOGS } from "../../team/guarded-entries.js"
import { areDialogsRemote } from "../../team/held-dialogs.js"
import type { Session } from "../../team/sessions.js"
import { dropTrust } from "../../team/trust.js"
import { answeringHandlers } from "./answering.js"
import { holdingHandlers } from "./holding.js"

export const dialogHandlers: Handlers<typeof dialogOperations> = { ...holdingHandlers, ...answeringHandlers }

/** Sends the waiting hooks away, even one whose answer it has yet to fetch. The dialogs stay open in their window. */
async function releaseAll({ tx, roster, sessions }: WriteContext, session: Session, why: "turned_off" | "erased") {
  for (const { id } of session.heldDialogs ?? [])
    tx.emit(dialogReleased, { actor: roster.get(session.member) }, { dialog: id, why })
  await sessions.update(tx, session, { heldDialogs: [] })
  tx.toNotify.add(session.member)
}

async function releaseAllIfOff(change: WriteContext): Promise<void> {
  // Otherwise an agent could put the setting back, and find it trusted.
  if (change.settings.dialogs !== "remote") await dropTrust(change, REMOTE_DIALOGS)
  if (await areDialogsRemote(change)) return
  for (const session of change.sessions.all)
    if (session.heldDialogs?.length) await releaseAll(change, session, "turned_off")
}

export const dialogReactions: Reaction[] = [
  reaction(settingsApplied, releaseAllIfOff),
  reaction(trustChanged, releaseAllIfOff),
  reaction(memberErased, async (change, { memberId }) => {
    const session = change.sessions.of(memberId)
    if (session?.heldDialogs?.length) await releaseAll(change, session, "erased")
  }),
]
