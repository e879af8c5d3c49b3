import "./needs-you.css"
import { type ReactNode, useLayoutEffect, useRef } from "react"
import { useAgents, useOverview } from "../../api/overview.js"
import { Empty } from "../../components/feedback.js"
import { Scroller, ViewHeader } from "../../components/layout.js"
import { Link } from "../../lib/router.js"
import { NoAgents } from "../team/no-agents.js"
import { NeedCard } from "./pending-card.js"
import { Glance } from "./team-summary.js"

export function NeedsYou({ showMore }: { showMore(): void }): ReactNode {
  const { pending, pendingCount } = useOverview()
  const hasAgents = useAgents().length > 0
  const list = useRef<HTMLDivElement>(null)
  const answered = useRef<{ card: Element | null; index: number } | null>(null)

  // The next card takes the focus only after the person's own answer. Otherwise a key meant for one would answer another.
  useLayoutEffect(() => {
    if (!answered.current || answered.current.card?.isConnected) return
    const cards = list.current?.querySelectorAll<HTMLElement>("[data-item]")
    const next = cards?.[Math.min(answered.current.index, pending.length - 1)]
    answered.current = null
    if (document.activeElement === document.body) next?.focus({ preventScroll: true })
  })

  return (
    <>
      <ViewHeader title="Needs you" />
      <Scroller className="desk">
        <div ref={list} className="needs">
          {pending.map((need, index) => (
            <NeedCard
              key={`${need.kind} ${need.id}`}
              need={need}
              onAnswer={(card) => {
                answered.current = { card, index }
              }}
            />
          ))}
          {pendingCount > pending.length && (
            <button type="button" className="button" onClick={showMore}>
              Show more of the {pendingCount}
            </button>
          )}
          {pendingCount === 0 && !hasAgents && <NoAgents />}
          {pendingCount === 0 && hasAgents && (
            <Empty icon="check" title="Nothing needs you">
              Questions, proposals and blockers appear here. Meanwhile you can <Link to="/tasks/new">add a task</Link>{" "}
              or <Link to="/conversations">follow the conversation</Link>.
            </Empty>
          )}
        </div>
        {hasAgents && <Glance />}
      </Scroller>
    </>
  )
}
