import { oneLine } from "../../../core/text.js"
import type { Session } from "../../team/sessions.js"
import type { Agent } from "../agents.js"
import { type Diagnosis, peekAt } from "../diagnosis.js"

/** A dialog is on the humans' list for as long as it is open, so nobody else is told. */
export function dialog(agent: Agent): Diagnosis | null {
  const { turns, stall } = agent.member
  const { session } = agent.presence
  const common = { cause: "dialog", command: peekAt(agent), reportAt: null, isListed: true } as const
  if (turns.open?.asking.length)
    return { ...common, since: stall?.since ?? turns.latest?.beganAt ?? 0, detail: "asks for permission" }
  if (session?.state !== "waiting") return null
  return { ...common, since: session.since, detail: describeDialog(session), quote: session.dialog?.text }
}

function describeDialog({ dialog }: Session): string {
  if (dialog?.kind === "question") return "has a question for the human"
  return `asks for permission${dialog?.tool ? ` to use ${oneLine(dialog.tool, 60)}` : ""}`
}
