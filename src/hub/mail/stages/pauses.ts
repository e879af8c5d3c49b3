import { listed } from "../../../core/text.js"
import type { Stage } from "../draft.js"

/** The mode stays as it is, so that the message wakes its recipient after the pause. */
export const notePauses: Stage = ({ recipients, notes }) => {
  const paused = [...recipients.values()].filter(({ member }) => member.paused).map(({ member }) => member.name)
  if (paused.length === 0) return
  notes.push(
    `${listed(paused)} ${paused.length === 1 ? "is" : "are"} paused. The message is kept, and wakes nobody before earshot resume.`,
  )
}
