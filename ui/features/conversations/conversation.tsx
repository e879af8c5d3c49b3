import { type ReactNode, useState } from "react"
import { call } from "../../api/client.js"
import { useHistory } from "../../api/infinite-list.js"
import { useOverview } from "../../api/overview.js"
import type { Entry } from "../../api/types.js"
import { Empty, Missing } from "../../components/feedback.js"
import { Composer } from "./composer.js"
import { MessageList } from "./message-list.js"
import { Results } from "./result-list.js"
import type { Source } from "./routes.js"

export function Conversation({ source }: { source: Source }): ReactNode {
  const { which, words, to, ifEmpty } = source
  const { me } = useOverview()
  const wanted = which?.thread
  const history = useHistory(
    ["conversation", which, words],
    async (cursor) => {
      if (which) return call("conversation", { ...which, cursor })
      return words ? call("findEntries", { words, cursor }) : { entries: [], next: null }
    },
    (entries) => !wanted || entries.some(({ id }) => id === wanted),
  )
  const { entries } = history
  const [chosen, setChosen] = useState<Entry | null>(null)
  const inThread = wanted ? (entries?.find(({ from, withdrawn }) => from !== me && !withdrawn) ?? entries?.[0]) : null
  const replyTo = chosen ?? inThread ?? null
  const hasEntries = entries !== undefined && entries.length > 0
  const isList = !which || which.passive === true

  return (
    <>
      {!entries && (
        <div className="grow">
          <Missing error={history.error} />
        </div>
      )}
      {entries?.length === 0 && ifEmpty && (
        <Empty icon={words !== undefined ? "search" : isList ? "file" : "talk"} title={ifEmpty[0]}>
          {ifEmpty[1]}
        </Empty>
      )}
      {hasEntries && isList && <Results history={history} words={words} onReply={setChosen} />}
      {hasEntries && !isList && (
        <MessageList history={history} wanted={wanted} room={source.room} onReply={setChosen} />
      )}
      {(to !== undefined || replyTo) && (
        <Composer to={to ?? null} replyTo={replyTo} onEndReply={chosen ? () => setChosen(null) : null} />
      )}
    </>
  )
}
