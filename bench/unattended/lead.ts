import type { Script } from "../../test/clients/harness/model/script.js"
import { REVIEWER, WORKERS } from "./cast.js"
import { colleague, type Errand } from "./colleague.js"
import { GO_AHEAD, tell } from "./mail.js"
import { troublesIn } from "./troubles.js"

/** Gives each worker its next task when the last is approved, and does what a notice of a stall advises. */
export function lead(tasksFor: Record<string, number>): Script {
  const left = { ...tasksFor }
  const owners = new Map<string, string>()

  function* assignNext(owner: string): Errand {
    if (left[owner]-- <= 0) return
    const { latest } = yield { mcp: "task", args: { action: "add", title: "Add a field", owner } }
    const id = latest.match(/^(t\d+) is /m)?.[1] ?? ""
    owners.set(id, owner)
    yield { mcp: "task", args: { action: "add", title: "Review the field", owner: REVIEWER, reviews: id } }
  }

  function* begin(): Errand {
    for (const worker of WORKERS) yield* assignNext(worker)
  }

  return colleague(function* ({ from, text }) {
    if (from !== "earshot") return
    const author = owners.get(text.match(/verdict: (t\d+)/)?.[1] ?? "none")
    yield* author ? assignNext(author) : dealWith(text)
  }, begin())
}

/** It waits out a next try and a long call. What it can't mend, it passes on to the human. */
function* dealWith(notice: string): Errand {
  for (const { worker, trouble, sentence } of troublesIn(notice)) {
    const escalation = tell("human", sentence, "escalation")
    if (trouble === "needsDecision" || trouble === "apiError") yield tell(worker, GO_AHEAD)
    else if (trouble === "hang") yield escalation
    else if (trouble === "ended") {
      const { latest } = yield { shell: `earshot restart ${worker}; printf 'exit %s\\n' $?` }
      if (!latest.includes("exit 0")) yield escalation
    }
  }
}
