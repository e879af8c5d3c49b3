import { HUB } from "../../../src/core/names.js"
import { useHubQuery } from "../../api/queries.js"
import type { PendingItem } from "../../api/types.js"

export interface Fate {
  label: string
  sentence: string
  /** Whether an answer still counts. Undefined until that is known. */
  takesAnswer: boolean | undefined
}

/** What became of an item that has left the list. */
export function useFate({ id, kind, from, message }: PendingItem, isGone: boolean): Fate | null {
  const { data, error } = useHubQuery("show", { id }, { enabled: isGone && message !== null, gcTime: 0 })
  if (!isGone) return null
  const fate = (label: string, sentence: string, takesAnswer?: boolean) => ({ label, sentence, takesAnswer })
  const over = fate("Over", kind === "permission" ? "This dialog has closed." : "This no longer needs you.", false)
  if (!message) return over
  switch (data?.request?.state) {
    case "timed_out":
      return fate("Timed out", `Its deadline has passed, but a late answer still reaches ${from}.`, true)
    case "withdrawn":
      return from === HUB ? over : fate("Withdrawn", `${from} has withdrawn this.`, false)
    case "answered":
      return fate("Answered", "This has been answered.", false)
    case "open":
      return fate("Still open", "This is further down the list than is shown.", true)
    default:
      return fate("Off the list", "This has left the list.", error ? false : undefined)
  }
}
