import type { Context } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { formatTaskId, type StoredTask } from "./tasks.js"

/** The last line of an assignment, for the means that its owner has. A remote A2A agent has none. */
export function howToFinish({ sessions }: Context, task: StoredTask, owner: Teammate): string | null {
  const [id, by, isReview] = [formatTaskId(task), owner.declared?.run?.by, task.reviews !== null]
  if (by === "a2a") return null
  const verdicts = "approved or needs_iteration"
  if (owner.human || by === "command") {
    const verdict = isReview ? `, with --verdict ${verdicts}` : ""
    return `Start with earshot task claim ${id}, and finish with earshot task done ${id} --result TEXT${verdict}.`
  }
  if (by || owner.declared?.client || sessions.of(owner.id) || owner.turns.launch) {
    const outcome = isReview ? `, verdict ${verdicts}, and your findings` : " and your result"
    return `Start with the task tool: action claim, id ${id}. Finish with action done${outcome} as text.`
  }
  // The member may use the tools, the command or the SDK, so these words name none of them.
  return `Start with task claim ${id}, and finish with task done ${id} and your result${isReview ? `, with the verdict ${verdicts}` : ""}.`
}
