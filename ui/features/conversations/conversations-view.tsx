import "./conversations.css"
import { useEffect } from "react"
import { useMember, useOverview } from "../../api/overview.js"
import { useHubQuery } from "../../api/queries.js"
import { NotFound, QueryFallback } from "../../components/feedback.js"
import { navigate, toPath, useRoute } from "../../lib/router.js"
import { Digest } from "../routing/digest.js"
import { Conversation } from "./conversation.js"
import { ConversationHeader } from "./conversation-header.js"
import { ConversationNav } from "./conversation-nav.js"
import { type ConversationConfig, conversationAround, matchConversation } from "./routes.js"

export function ConversationsView() {
  const route = useRoute()
  const [, kind, name = ""] = route.segments
  const member = useMember(kind === "with" || kind === "of" ? name : "")
  const config = matchConversation(route, useOverview().me, member)
  const isRenamed = member !== undefined && member.name !== name
  useEffect(() => {
    if (isRenamed) navigate(toPath("conversations", kind ?? "", member.name), { replace: true })
  })
  // A phone shows either the list or one conversation.
  return (
    <div className="conversations" data-shows={kind ? "conversation" : "nav"}>
      <ConversationNav />
      <div key={`${kind} ${config?.key ?? name}`} className="conversation">
        {kind === "message" ? <AroundMessage id={name} /> : config ? <Pane config={config} /> : <NotFound />}
      </div>
    </div>
  )
}

function Pane({ config }: { config: ConversationConfig }) {
  return (
    <>
      <ConversationHeader config={config} />
      {config.key === "digest" ? <Digest /> : <Conversation key={config.words} config={config} />}
    </>
  )
}

function AroundMessage({ id }: { id: string }) {
  const { me } = useOverview()
  const { data, error } = useHubQuery("neighbours", { id })
  if (data) return <Pane config={conversationAround(data, me)} />
  return error?.code === "not_found" ? <NotFound /> : <QueryFallback error={error} />
}
