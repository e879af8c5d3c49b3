import { type ReactNode, useState } from "react"
import { useHub } from "../../api/queries.js"
import { Avatar } from "../../components/avatar.js"
import { Missing } from "../../components/feedback.js"
import { Markdown } from "../../components/markdown.js"

export function Standup(): ReactNode {
  const { data, error } = useHub("standup", {})
  const [copied, setCopied] = useState("")
  if (!data) return <Missing error={error} />
  const { markdown, agents } = data
  const [opening = "", ...sections] = markdown.split(/\n\n(?=## )/)
  return (
    <div className="narrow">
      <div className="toolbar">
        <Markdown text={opening.replace(/^# .*\n+/, "")} />
        {navigator.clipboard && (
          <button
            type="button"
            className="button"
            onClick={() => navigator.clipboard.writeText(markdown).then(() => setCopied(markdown))}
          >
            {copied === markdown ? "Copied" : "Copy as Markdown"}
          </button>
        )}
      </div>
      <div className="card rows">
        {sections.map((section) => {
          const name = agents.find((agent) => agent.markdown === section)?.name
          return (
            <article key={name ?? section} className="standup-section" data-item tabIndex={-1}>
              {name && <Avatar name={name} />}
              <Markdown text={section} />
            </article>
          )
        })}
      </div>
    </div>
  )
}
