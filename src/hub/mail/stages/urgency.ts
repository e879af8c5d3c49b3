import { listed } from "../../../core/text.js"
import { answersRequest } from "../answers.js"
import type { Stage } from "../draft.js"

/** Urgent priority lifts quiet to wake, and an answer always wakes the one who asked. */
export const applyUrgency: Stage = (draft) => {
  const quiet = [...draft.recipients.values()].filter(({ mode }) => mode === "quiet")
  if (draft.priority === "urgent" && quiet.length > 0) {
    for (const recipient of quiet) recipient.mode = "wake"
    draft.notes.push(`It is urgent, so it wakes ${listed(quiet.map(({ member }) => member.name))}.`)
  }
  const asker =
    draft.original && !draft.chosenMode && answersRequest(draft) && draft.recipients.get(draft.original.message.sender)
  if (asker && asker.mode !== "wake") {
    asker.mode = "wake"
    draft.notes.push(`It is an answer, so it wakes ${asker.member.name}.`)
  }
}
