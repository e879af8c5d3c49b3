import type { ReactNode } from "react"
import { useHubMutation } from "../../api/queries.js"
import type { Member } from "../../api/types.js"
import { Button } from "../../components/button.js"
import { ErrorAlert } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"

export function AgentControls({ agent, children }: { agent: Member; children?: ReactNode }) {
  const { name, paused, rest, needs } = agent
  const { mutate, error } = useHubMutation()
  return (
    <div className="agent-controls stack">
      <div className="row">
        <Button onClick={() => mutate(paused ? "resume" : "pause", { name })}>
          <Icon name={paused ? "play" : "pause"} />
          {paused ? "Resume" : "Pause"}
        </Button>
        {needs && (
          <Button onClick={() => mutate("rest", { name, end: rest !== null })}>
            <Icon name="moon" />
            {rest ? "End rest" : "Send to rest"}
          </Button>
        )}
        {children}
      </div>
      <ErrorAlert error={error} />
    </div>
  )
}
