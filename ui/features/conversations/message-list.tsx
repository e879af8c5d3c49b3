import { Fragment, useEffect, useRef, useState, useSyncExternalStore } from "react"
import type { InfiniteList } from "../../api/infinite-list.js"
import type { Entry } from "../../api/types.js"
import { Button } from "../../components/button.js"
import { Icon } from "../../components/icon.js"
import { ScrollArea } from "../../components/layout.js"
import { LoadMore } from "../../components/load-more.js"
import { DayHeading } from "../../components/time.js"
import { useScrollAnchor } from "../../hooks/use-scroll-anchor.js"
import { isPointerOnButtonIn, subscribeToAttention } from "../../lib/attention.js"
import { Link, messagePath } from "../../lib/router.js"
import { Message } from "../messages/message.js"

const END_THRESHOLD = 60

interface Props {
  list: InfiniteList<Entry>
  /** The id of a message to highlight and scroll to. */
  highlightedId: string | undefined
  /** The list ends before the conversation does. */
  hasNewer: boolean
  room: string | undefined
  onReply(entry: Entry): void
}

/**
 * A chat, newest last. The list scrolls from the bottom (`column-reverse`), so it follows new messages without any
 * code, and older ones load above without a jump.
 */
export function MessageList({ list, highlightedId, hasNewer, room, onReply }: Props) {
  const entries = list.entries?.toReversed() ?? []
  const scroller = useRef<HTMLDivElement>(null)
  const [isScrolledAway, setIsScrolledAway] = useState(false)
  const updateAnchor = useScrollAnchor(scroller)
  useEffect(() => void scroller.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "center" }), [])

  function onScroll(): void {
    const isAway = (scroller.current?.scrollTop ?? 0) < -END_THRESHOLD
    updateAnchor(isAway || isAiming)
    list.setScrolledAway(isAway || isAiming)
    setIsScrolledAway(isAway)
  }

  // The list doesn't follow new messages while the user has the pointer on one of its buttons.
  const isAiming = useSyncExternalStore(subscribeToAttention, () => isPointerOnButtonIn(scroller.current))
  // biome-ignore lint/correctness/useExhaustiveDependencies: scrolling has its own handler
  useEffect(onScroll, [isAiming])

  return (
    <div className="message-list">
      <ScrollArea ref={scroller} onScroll={onScroll} data-newest-last>
        <div className="messages">
          <LoadMore list={list} label="Show older messages" hint="Search finds older messages." />
          {entries.map((entry, index) => (
            <Fragment key={entry.id}>
              <DayHeading at={entry.sentAt} previous={entries[index - 1]?.sentAt} className="day-divider row" />
              <Message
                entry={entry}
                hideQuote={entries[index - 1]?.id === entry.replyTo}
                hideRoom={room !== undefined}
                isHighlighted={entry.id === highlightedId && entries.length > 1}
                onReply={onReply}
              />
            </Fragment>
          ))}
          {hasNewer && (
            <Link to={messagePath(entries.at(-1)?.id ?? "")} className="load-more button">
              Show newer messages
            </Link>
          )}
        </div>
      </ScrollArea>
      {isScrolledAway && !hasNewer && (
        <Button className="jump-to-latest" onClick={() => scroller.current?.scrollTo({ top: 0 })}>
          <Icon name="down" />
          Latest
        </Button>
      )}
    </div>
  )
}
