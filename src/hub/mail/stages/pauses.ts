import { listNames } from "../../../contract/wording/names.js"
import type { Stage } from "../draft.js"

/** Notes paused recipients in the receipt. Their mode stays, so that the message wakes them after the pause. */
export const notePauses: Stage = ({ recipients, notes }) => {
  const paused = [...recipients.values()].map(({ member }) => member).filter((member) => member.paused)
  if (paused.length === 0) return
  notes.push(
    `${listNames(paused)} ${paused.length === 1 ? "is" : "are"} paused. The message is kept, and wakes nobody before earshot resume.`,
  )
}
