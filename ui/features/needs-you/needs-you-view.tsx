import "./needs-you.css"
import { useLayoutEffect, useRef } from "react"
import { useAgents, useOverview } from "../../api/overview.js"
import { Button } from "../../components/button.js"
import { EmptyState } from "../../components/feedback.js"
import { ScrollArea, ViewHeader } from "../../components/layout.js"
import { Link } from "../../lib/router.js"
import { NoAgents } from "../team/no-agents.js"
import { TeamSummary } from "../team/team-summary.js"
import { DealtWith, useLinkedItem } from "./linked-item.js"
import { PendingCard } from "./pending-card.js"

export function NeedsYouView({ onShowMore }: { onShowMore(): void }) {
  const { pending, pendingCount } = useOverview()
  const hasAgents = useAgents().length > 0
  const list = useRef<HTMLDivElement>(null)
  const { linked, isGone } = useLinkedItem(list, onShowMore)
  const answered = useRef<{ card: Element | null; index: number } | null>(null)

  // The next card takes the focus only after the user's own answer. If it did so when someone else answers, a key meant
  // for one card would answer another.
  useLayoutEffect(() => {
    if (!answered.current || answered.current.card?.isConnected) return
    const cards = list.current?.querySelectorAll<HTMLElement>("[data-list-item]")
    const next = cards?.[Math.min(answered.current.index, pending.length - 1)]
    answered.current = null
    if (document.activeElement === document.body) next?.focus({ preventScroll: true })
  })

  return (
    <>
      <ViewHeader title="Needs you" />
      <ScrollArea className="needs-you">
        <div ref={list} className="pending-list">
          {isGone && <DealtWith />}
          {pending.map((item, index) => (
            <PendingCard
              key={`${item.kind} ${item.members?.length ? item.since : item.id}`}
              isLinked={item === linked}
              item={item}
              onAnswer={(card) => {
                answered.current = { card, index }
              }}
            />
          ))}
          {pendingCount > pending.length && <Button onClick={onShowMore}>Show more of the {pendingCount}</Button>}
          {pendingCount === 0 && !hasAgents && <NoAgents />}
          {pendingCount === 0 && hasAgents && (
            <EmptyState icon="check" title="Nothing needs you">
              Questions, proposals and blockers appear here. Meanwhile you can <Link to="/tasks/new">add a task</Link>{" "}
              or <Link to="/conversations">follow the conversation</Link>.
            </EmptyState>
          )}
        </div>
        {hasAgents && <TeamSummary />}
      </ScrollArea>
    </>
  )
}
