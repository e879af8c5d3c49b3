import { Fragment, type ReactNode, useEffect, useRef } from "react"
import { matchesAny, queryWords } from "../../../src/core/search-words.js"
import type { History } from "../../api/infinite-list.js"
import type { Entry } from "../../api/types.js"
import { Scroller } from "../../components/layout.js"
import { Older } from "../../components/load-more.js"
import { dayOf } from "../../components/time.js"
import { Message } from "../messages/message.js"

/** A word as it is shown, with the dots of a version and the colour codes before it. */
const WORD = /(?:[\p{L}\p{M}\p{N}]|(?<=\d)\.(?=\d)|\\u001b\[[\d;]*m)+/gu

interface Props {
  history: History<Entry>
  /** What was searched for. */
  words: string | undefined
  onReply(entry: Entry): void
}

/** Messages that are no conversation, so the newest is at the top. */
export function Results({ history, words = "", onReply }: Props): ReactNode {
  const { entries = [] } = history
  const list = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (!list.current || !CSS.highlights) return
    CSS.highlights.set("found", matchesIn(list.current, words))
    return () => void CSS.highlights.delete("found")
  })

  return (
    <Scroller onScroll={({ currentTarget }) => history.hold(currentTarget.scrollTop > 0)}>
      <div ref={list} className="messages">
        {entries.map((entry, index) => {
          const before = entries[index - 1]
          const day = dayOf(entry.sentAt)
          return (
            <Fragment key={entry.id}>
              {(!before || dayOf(before.sentAt) !== day) && <h2 className="day">{day}</h2>}
              <Message entry={entry} followsOriginal={false} isInItsRoom={false} isWanted={false} onReply={onReply} />
            </Fragment>
          )
        })}
        <Older history={history} title="Show older messages" otherwise="A narrower search finds older ones." />
      </div>
    </Scroller>
  )
}

function matchesIn(list: Element, words: string): Highlight {
  const query = queryWords(words)
  const matches = new Highlight()
  for (const body of query.length > 0 ? list.querySelectorAll(".body") : []) {
    const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT)
    for (let text = texts.nextNode(); text; text = texts.nextNode()) {
      for (const { 0: word, index } of (text.nodeValue ?? "").matchAll(WORD)) {
        if (!matchesAny(word, query)) continue
        const ends = { startContainer: text, startOffset: index, endContainer: text, endOffset: index + word.length }
        matches.add(new StaticRange(ends))
      }
    }
  }
  return matches
}
