import { Fragment, useEffect, useRef } from "react"
import { matchesAny, queryWords } from "../../../src/core/search-words.js"
import type { InfiniteList } from "../../api/infinite-list.js"
import type { Entry } from "../../api/types.js"
import { ScrollArea } from "../../components/layout.js"
import { LoadMore } from "../../components/load-more.js"
import { DayHeading } from "../../components/time.js"
import { Message } from "../messages/message.js"

/** A word as it is rendered, including the dots of a version number and any escaped colour codes before it. */
const WORD = /(?:[\p{L}\p{M}\p{N}]|(?<=\d)\.(?=\d)|\\u001b\[[\d;]*m)+/gu

interface Props {
  list: InfiniteList<Entry>
  /** The search words, which are highlighted. */
  words: string | undefined
  onReply(entry: Entry): void
}

/** Search results or reports, newest first. */
export function ResultList({ list, words = "", onReply }: Props) {
  const { entries = [] } = list
  const container = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (!container.current || !CSS.highlights) return
    CSS.highlights.set("found", findMatches(container.current, words))
    return () => void CSS.highlights.delete("found")
  })

  return (
    <ScrollArea onScroll={({ currentTarget }) => list.setScrolledAway(currentTarget.scrollTop > 0)}>
      <div ref={container} className="messages">
        {entries.map((entry, index) => (
          <Fragment key={entry.id}>
            <DayHeading at={entry.sentAt} previous={entries[index - 1]?.sentAt} className="day-divider row" />
            <Message entry={entry} isOutOfContext onReply={onReply} />
          </Fragment>
        ))}
        <LoadMore list={list} label="Show older messages" hint="A narrower search finds older ones." />
      </div>
    </ScrollArea>
  )
}

function findMatches(container: Element, words: string): Highlight {
  const query = queryWords(words)
  const matches = new Highlight()
  for (const body of query.length > 0 ? container.querySelectorAll(".message-body") : []) {
    const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT)
    for (let text = texts.nextNode(); text; text = texts.nextNode()) {
      for (const { 0: word, index } of (text.nodeValue ?? "").matchAll(WORD)) {
        if (!matchesAny(word, query)) continue
        const range = { startContainer: text, startOffset: index, endContainer: text, endOffset: index + word.length }
        matches.add(new StaticRange(range))
      }
    }
  }
  return matches
}
