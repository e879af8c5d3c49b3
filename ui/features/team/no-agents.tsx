import { EmptyState } from "../../components/feedback.js"

export function NoAgents() {
  return (
    <EmptyState icon="team" title="No agents yet">
      In your repository, <code>earshot connect</code> sets up your coding clients, and <code>earshot join NAME</code>{" "}
      adds any other agent.
    </EmptyState>
  )
}
