import { counted } from "../../../core/text.js"
import type { WriteContext } from "../../team/context.js"
import {
  isExemptFromChainLimit,
  nextChainLink,
  resetChainCount,
  resumeChainByNotice,
  resumeChains,
  stopChain,
  stoppedChainNotices,
} from "../chains.js"
import type { Draft, Stage, StageResult } from "../draft.js"
import { loadMessage } from "../messages.js"

/** Runs after every stage that can make a message wake, since the limit applies to urgent mail and answers too. */
export const limitChain: Stage = async (draft, context) => {
  if (draft.sender.human) return restartChains(context, draft)
  const { chain: limit } = context.settings.limits
  const next = await nextChainLink(context, draft.sender)
  if (!next) return
  draft.link = next.link
  if (!next.isPastLimit) return

  const held = [...draft.recipients.values()].filter(
    ({ member, mode }) => mode === "wake" && !isExemptFromChainLimit(context, member),
  )
  for (const recipient of held) Object.assign(recipient, { mode: "quiet", isInStoppedChain: true })
  if (held.length === 0) return
  draft.notes.push(
    `Chain limit: after ${counted(limit, "wake")} with no human word and no finished task, this is delivered quietly${draft.needsAnswer ? ", and its deadline waits" : ""}. The human has been told.`,
  )
  return { afterWrite: async ({ seq }) => stopChain(context, await loadMessage(context.tx, seq)) }
}

/** A human's message restarts the count of its recipients' chains, unless it rejects the notice of a stopped one. */
async function restartChains(
  context: WriteContext,
  { recipients, original, kind, notes }: Draft,
): Promise<StageResult> {
  const ids = [...recipients.keys()]
  const stopped = await stoppedChainNotices(context)
  const notice = stopped.find((seq) => seq === original?.message.seq)
  if (notice !== undefined && kind === "rejection") {
    // Whoever it woke would read the held mail too, and go on.
    for (const recipient of recipients.values()) if (recipient.mode === "wake") recipient.mode = "quiet"
    notes.push("The chain stays stopped, so this wakes nobody. earshot resume lets it go on.")
    return
  }
  // A send with no `afterWrite` takes one statement less, and usually there is no chain to restart.
  if (!ids.some((id) => context.roster.get(id).cause) && stopped.length === 0) return
  const afterWrite = async () => {
    if (notice !== undefined) await resumeChainByNotice(context, notice)
    for (const id of ids) await resetChainCount(context, id)
    // Also chains that hold mail for a recipient, which would read it along with the human's and be held in turn.
    await resumeChains(context, ids)
    if (stopped.length > 0 && (await stoppedChainNotices(context)).length < stopped.length)
      notes.push("A chain of wakes that was stopped goes on, since a human has written.")
  }
  return { afterWrite }
}
