import { useRef } from "react"
import { flushSync } from "react-dom"
import { call, isOutage } from "../../api/client.js"
import { useInfiniteList } from "../../api/infinite-list.js"
import { useMember, useOverview } from "../../api/overview.js"
import type { Entry } from "../../api/types.js"
import { EmptyState, NotFound, QueryFallback } from "../../components/feedback.js"
import { Composer } from "./composer.js"
import { targetOf, useMessageDraft } from "./message-draft.js"
import { MessageList } from "./message-list.js"
import { ResultList } from "./result-list.js"
import type { ConversationConfig } from "./routes.js"

export function Conversation({ config }: { config: ConversationConfig }) {
  const { key, filter, words, to, around, emptyState } = config
  const { me } = useOverview()
  const highlightedId = around?.id ?? filter?.thread
  const list = useInfiniteList(
    ["conversation", filter, words, around?.id],
    async (cursor) => {
      if (filter) return call("conversation", { ...filter, cursor: cursor ?? around?.cursor ?? undefined })
      return words ? call("findEntries", { words, cursor }) : { entries: [], next: null }
    },
    (entries) => !highlightedId || entries.some(({ id }) => id === highlightedId),
  )
  const { entries } = list
  const draft = useMessageDraft(key)
  const textArea = useRef<HTMLTextAreaElement>(null)
  const latest = filter?.thread && (entries?.find(({ from, withdrawn }) => from !== me && !withdrawn) ?? entries?.[0])
  const hasEntries = entries !== undefined && entries.length > 0
  const isResultList = !filter || filter.passive === true
  const isRetired = useMember(to ?? "")?.state === "retired"
  const isRefused = !entries && list.error !== null && !isOutage(list.error)
  const isWriting = draft.value.text !== "" || draft.value.replyTo !== null

  function reply(entry: Entry): void {
    flushSync(() => draft.set({ replyTo: targetOf(entry, me, true) }))
    textArea.current?.focus()
  }

  return (
    <>
      {!entries && (
        <div className="grow">{isRefused && config.room ? <NotFound /> : <QueryFallback error={list.error} />}</div>
      )}
      {entries?.length === 0 && emptyState && (
        <EmptyState icon={words !== undefined ? "search" : isResultList ? "file" : "talk"} title={emptyState[0]}>
          {emptyState[1]}
        </EmptyState>
      )}
      {hasEntries && isResultList && <ResultList list={list} words={words} onReply={reply} />}
      {hasEntries && !isResultList && (
        <MessageList
          list={list}
          highlightedId={highlightedId}
          hasNewer={Boolean(around?.cursor)}
          room={config.room}
          onReply={reply}
        />
      )}
      {isWriting || latest || (to !== undefined && !isRetired && !isRefused) ? (
        <Composer
          draft={draft}
          textArea={textArea}
          to={to ?? null}
          latest={latest ? targetOf(latest, me, false) : null}
        />
      ) : (
        isRetired && <p className="composer muted">{to} has retired, and gets no mail.</p>
      )}
    </>
  )
}
