import { Fragment, type ReactNode, useEffect, useRef, useState } from "react"
import type { History } from "../../api/infinite-list.js"
import type { Entry } from "../../api/types.js"
import { Icon } from "../../components/icon.js"
import { Scroller } from "../../components/layout.js"
import { Older } from "../../components/load-more.js"
import { dayOf } from "../../components/time.js"
import { usePlaceKeeping } from "../../hooks/use-scroll-anchor.js"
import { Message } from "../messages/message.js"

const NEAR = 60

interface Props {
  history: History<Entry>
  /** The id of a message to point out. */
  wanted: string | undefined
  room: string | undefined
  onReply(entry: Entry): void
}

/** It scrolls from the bottom, so it stays on the newest by itself, and older ones come in with no jump. */
export function MessageList({ history, wanted, room, onReply }: Props): ReactNode {
  const entries = history.entries?.toReversed() ?? []
  const scroller = useRef<HTMLDivElement>(null)
  const [isAway, setIsAway] = useState(false)
  const keepPlace = usePlaceKeeping(scroller)
  useEffect(() => void scroller.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }), [])

  function onScroll(): void {
    const isAwayNow = (scroller.current?.scrollTop ?? 0) < -NEAR
    keepPlace(isAwayNow)
    history.hold(isAwayNow)
    setIsAway(isAwayNow)
  }

  return (
    <div className="message-list">
      <Scroller ref={scroller} onScroll={onScroll} data-newest-last>
        <div className="messages">
          <Older history={history} title="Show older messages" otherwise="Search finds older messages." />
          {entries.map((entry, index) => {
            const before = entries[index - 1]
            const day = dayOf(entry.sentAt)
            return (
              <Fragment key={entry.id}>
                {(!before || dayOf(before.sentAt) !== day) && <h2 className="day">{day}</h2>}
                <Message
                  entry={entry}
                  followsOriginal={before?.id === entry.replyTo}
                  isInItsRoom={room !== undefined}
                  isWanted={entry.id === wanted && entries.length > 1}
                  onReply={onReply}
                />
              </Fragment>
            )
          })}
        </div>
      </Scroller>
      {isAway && (
        <button type="button" className="button to-latest" onClick={() => scroller.current?.scrollTo({ top: 0 })}>
          <Icon name="down" />
          Latest
        </button>
      )}
    </div>
  )
}
