import { counted } from "../../../core/text.js"
import { isExemptFromChainLimit, nextChainLink } from "../chains.js"
import type { Stage } from "../draft.js"

/** It comes after everything that can lift a message to wake, since it holds urgent ones and answers too. */
export const limitChain: Stage = async (draft, sending) => {
  const { chain: limit } = sending.settings.limits
  const next = await nextChainLink(sending, draft.sender)
  if (!next) return
  draft.link = next.link
  if (!next.isPastLimit) return

  const held = [...draft.recipients.values()].filter(
    ({ member, mode }) => mode === "wake" && !isExemptFromChainLimit(sending, member),
  )
  for (const recipient of held) Object.assign(recipient, { mode: "quiet", isInStoppedChain: true })
  if (held.length === 0) return
  draft.notes.push(
    `Chain limit: after ${counted(limit, "wake")} with no human word and no finished task, this is delivered quietly${draft.needsAnswer ? ", and its deadline waits" : ""}. The human has been told.`,
  )
}
