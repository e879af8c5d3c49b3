import { useState } from "react"
import { call } from "../../api/client.js"
import { useInfiniteList } from "../../api/infinite-list.js"
import { useOverview } from "../../api/overview.js"
import type { Entry } from "../../api/types.js"
import { EmptyState, QueryFallback } from "../../components/feedback.js"
import { Composer } from "./composer.js"
import { MessageList } from "./message-list.js"
import { ResultList } from "./result-list.js"
import type { ConversationConfig } from "./routes.js"

export function Conversation({ config }: { config: ConversationConfig }) {
  const { filter, words, to, emptyState } = config
  const { me } = useOverview()
  const threadId = filter?.thread
  const list = useInfiniteList(
    ["conversation", filter, words],
    async (cursor) => {
      if (filter) return call("conversation", { ...filter, cursor })
      return words ? call("findEntries", { words, cursor }) : { entries: [], next: null }
    },
    (entries) => !threadId || entries.some(({ id }) => id === threadId),
  )
  const { entries } = list
  const [pickedReply, setPickedReply] = useState<Entry | null>(null)
  const threadReply = threadId
    ? (entries?.find(({ from, withdrawn }) => from !== me && !withdrawn) ?? entries?.[0])
    : null
  const replyTo = pickedReply ?? threadReply ?? null
  const hasEntries = entries !== undefined && entries.length > 0
  const isResultList = !filter || filter.passive === true

  return (
    <>
      {!entries && (
        <div className="grow">
          <QueryFallback error={list.error} />
        </div>
      )}
      {entries?.length === 0 && emptyState && (
        <EmptyState icon={words !== undefined ? "search" : isResultList ? "file" : "talk"} title={emptyState[0]}>
          {emptyState[1]}
        </EmptyState>
      )}
      {hasEntries && isResultList && <ResultList list={list} words={words} onReply={setPickedReply} />}
      {hasEntries && !isResultList && (
        <MessageList list={list} highlightedId={threadId} room={config.room} onReply={setPickedReply} />
      )}
      {(to !== undefined || replyTo) && (
        <Composer to={to ?? null} replyTo={replyTo} onCancelReply={pickedReply ? () => setPickedReply(null) : null} />
      )}
    </>
  )
}
