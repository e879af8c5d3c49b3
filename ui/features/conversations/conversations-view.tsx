import "./conversations.css"
import { useOverview } from "../../api/overview.js"
import { toPath, useRoute } from "../../lib/router.js"
import { Digest } from "../routing/digest.js"
import { Conversation } from "./conversation.js"
import { ConversationHeader } from "./conversation-header.js"
import { ConversationNav } from "./conversation-nav.js"
import { matchConversation } from "./routes.js"

export function ConversationsView() {
  const route = useRoute()
  const config = matchConversation(route, useOverview().me)
  // A phone shows either the list or one conversation.
  return (
    <div className="conversations" data-shows={route.segments.length > 1 ? "conversation" : "nav"}>
      <ConversationNav />
      <div key={toPath(...route.segments)} className="conversation">
        <ConversationHeader config={config} />
        {route.segments[1] === "digest" ? <Digest /> : <Conversation key={config.words} config={config} />}
      </div>
    </div>
  )
}
