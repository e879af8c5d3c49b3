import "./needs-you.css"
import { useRef } from "react"
import { useAgents, useOverview } from "../../api/overview.js"
import { Button } from "../../components/button.js"
import { EmptyState } from "../../components/feedback.js"
import { Icon } from "../../components/icon.js"
import { ScrollArea, ViewHeader } from "../../components/layout.js"
import { useSteadyList } from "../../hooks/use-steady-list.js"
import { Link } from "../../lib/router.js"
import { NoAgents } from "../team/no-agents.js"
import { TeamSummary } from "../team/team-summary.js"
import { useIsWorkHeldUp, WorkStatus } from "../team/work-status.js"
import { cardKey, useDraftedItems } from "./card-draft.js"
import { cardPath, DealtWith, useLinkedItem } from "./linked-item.js"
import { PendingCard } from "./pending-card.js"

export function NeedsYouView({ onShowMore }: { onShowMore(): void }) {
  const { pending, pendingCount } = useOverview()
  const hasAgents = useAgents().length > 0
  const list = useRef<HTMLDivElement>(null)
  const listed = new Set(pending.map(cardKey))
  const unsent = useDraftedItems().filter((item) => !listed.has(cardKey(item)))
  const { rows, displaced, tidy } = useSteadyList(list, pending, cardKey, { waitsForTidy: true, pinned: unsent })
  const { linkedPath, isGone: isDealtWith } = useLinkedItem(list, onShowMore)

  function showNewFirst(): void {
    tidy()
    list.current?.closest(".scroll-area")?.scrollTo({ top: 0 })
  }

  return (
    <>
      <ViewHeader title="Needs you">
        {displaced > 0 && (
          <Button variant="primary" onClick={showNewFirst}>
            <Icon name="send" />
            Show {displaced} more urgent
          </Button>
        )}
      </ViewHeader>
      <ScrollArea className="needs-you">
        <div className="pending-list">
          {hasAgents && <WorkStatus />}
          {isDealtWith && <DealtWith />}
          <div ref={list} className="pending-list">
            {rows.map(({ key, item, isGone }) => (
              <PendingCard key={key} item={item} isGone={isGone} isLinked={cardPath(item) === linkedPath} />
            ))}
          </div>
          {pendingCount > pending.length && <Button onClick={onShowMore}>Show more of the {pendingCount}</Button>}
          {pendingCount === 0 && (hasAgents ? <NothingPending /> : <NoAgents />)}
        </div>
        {hasAgents && <TeamSummary />}
      </ScrollArea>
    </>
  )
}

function NothingPending() {
  const isHeldUp = useIsWorkHeldUp()
  return (
    <EmptyState
      icon={isHeldUp ? "inbox" : "check"}
      title={isHeldUp ? "No question waits for you" : "Nothing needs you"}
    >
      Questions, proposals and blockers appear here. Meanwhile you can <Link to="/tasks/new">add a task</Link> or{" "}
      <Link to="/conversations">follow the conversation</Link>.
    </EmptyState>
  )
}
