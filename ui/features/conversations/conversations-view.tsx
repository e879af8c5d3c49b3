import "./conversations.css"
import type { ReactNode } from "react"
import { useOverview } from "../../api/overview.js"
import { pathOf, useAddress } from "../../lib/router.js"
import { Digest } from "../routing/digest.js"
import { Conversation } from "./conversation.js"
import { ConversationHeader } from "./conversation-header.js"
import { Places } from "./conversation-nav.js"
import { sourceAt } from "./routes.js"

export function Conversations(): ReactNode {
  const address = useAddress()
  const source = sourceAt(address, useOverview().me)
  // A phone shows either the list or one conversation.
  return (
    <div className="conversations" data-shows={address.parts.length > 1 ? "conversation" : "places"}>
      <Places />
      <div key={pathOf(...address.parts)} className="conversation">
        <ConversationHeader source={source} />
        {address.parts[1] === "digest" ? <Digest /> : <Conversation key={source.words} source={source} />}
      </div>
    </div>
  )
}
