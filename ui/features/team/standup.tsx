import { useHubQuery } from "../../api/queries.js"
import { Avatar } from "../../components/avatar.js"
import { CopyButton } from "../../components/copy.js"
import { QueryFallback } from "../../components/feedback.js"
import { Markdown } from "../../components/markdown.js"

export function Standup() {
  const { data, error } = useHubQuery("standup", {})
  if (!data) return <QueryFallback error={error} />
  const { markdown, stalls, agents } = data
  const [opening = "", ...sections] = markdown.split(/\n\n(?=## )/)
  return (
    <div className="narrow">
      {stalls && (
        <section className="stall-note standup-stalls" data-tone="red" aria-label="Stalled">
          <Markdown isEscaped text={stalls} />
        </section>
      )}
      <div className="toolbar row">
        <Markdown isEscaped text={opening.split("\n\n").at(-1) ?? ""} />
        <CopyButton text={markdown} label="Copy as Markdown" />
      </div>
      <div className="card divided">
        {sections.map((section) => {
          const name = agents.find((agent) => agent.markdown === section)?.name
          return (
            <article key={name ?? section} className="standup-section" data-list-item tabIndex={-1}>
              {name && <Avatar name={name} />}
              <Markdown isEscaped text={section} />
            </article>
          )
        })}
      </div>
    </div>
  )
}
