import type { ReactNode } from "react"
import { Empty } from "../../components/feedback.js"

export function NoAgents(): ReactNode {
  return (
    <Empty icon="team" title="No agents yet">
      In your repository, <code>earshot connect</code> sets up your coding clients, and <code>earshot join NAME</code>{" "}
      adds any other agent.
    </Empty>
  )
}
