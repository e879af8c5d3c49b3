import type { ReactNode } from "react"
import type { Input, Output } from "../../../src/contract/operations.js"
import type { MemberBrief } from "../../../src/contract/page-team.js"
import { HUB } from "../../../src/core/names.js"
import type { Tab } from "../../components/layout.js"
import { directPath, type Route, roomPath, toPath } from "../../lib/router.js"

/** What the conversations view shows at one path. */
export interface ConversationConfig {
  /** Names the conversation for good, through a member's renaming too. Its draft is kept under this. */
  key: string
  title: string
  /** Which messages to fetch. */
  filter?: Input<"conversation">
  /** The search words. A search has no `filter`. */
  words?: string
  /** The member that the conversation is with or about. */
  member?: string
  room?: string
  /** The composer's recipient. Null lets the user choose; if absent, the composer only replies. */
  to?: string | null
  /** The message to open the conversation at, and not at its end. */
  around?: Output<"neighbours">
  /** The address of the end of the conversation. */
  latestPath?: string
  tabs?: Tab[]
  subtitle?: string
  emptyState?: [title: string, advice: ReactNode]
}

export function conversationAround(around: Output<"neighbours">, me: string): ConversationConfig {
  const { id, room, between: [one, other] = [] } = around
  const shared = { key: `around ${id}`, around }
  if (room) return { ...shared, title: `#${room}`, filter: { member: room }, room, latestPath: roomPath(room) }
  if (!one || !other) return { ...shared, title: "Everything", filter: {}, latestPath: "/conversations/all" }
  const filter = { member: one, with: other }
  const partner = [one, other].includes(me) && (one === me ? other : one)
  if (partner) return { ...shared, title: partner, filter, latestPath: directPath(partner) }
  return { ...shared, title: `${one} and ${other}`, filter, latestPath: toPath("conversations", "of", one) }
}

/** `member` is whom the path names, if anybody. Null means that there is nothing at the path. */
export function matchConversation(route: Route, me: string, member?: MemberBrief): ConversationConfig | null {
  const [, kind = "all", written = ""] = route.segments
  const config = configAt(kind, member?.name ?? written, route.query, me)
  const key = member ? `member ${member.formerNames[0] ?? member.name}` : `${kind} ${written}`.trim()
  return config && { ...config, key }
}

function configAt(
  kind: string,
  name: string,
  query: URLSearchParams,
  me: string,
): Omit<ConversationConfig, "key"> | null {
  const tabs: Tab[] = [
    [directPath(name), "With you"],
    [toPath("conversations", "of", name), "All its mail"],
  ]
  switch (kind) {
    case "with":
      return {
        title: name,
        filter: { member: me, with: name },
        ...(name === HUB ? { subtitle: "The hub's own notices to you" } : { to: name, tabs }),
        member: name,
        emptyState: [
          `Nothing between you and ${name} yet`,
          "Write below. A question waits for an answer, and a heads-up wakes nobody.",
        ],
      }
    case "of":
      return {
        title: name,
        filter: { member: name },
        member: name,
        to: name,
        tabs,
        emptyState: [`${name} has no mail yet`, "All that it sends and gets appears here. Write below to start."],
      }
    case "room":
      return {
        title: `#${name}`,
        filter: { member: name },
        room: name,
        to: name,
        emptyState: [
          `Nothing in #${name} yet`,
          "Ask below, and the router picks who answers. Or name an agent with @.",
        ],
      }
    case "thread":
      return {
        title: "Thread",
        filter: { thread: name },
        emptyState: ["Nothing here", "Pick a conversation from the list."],
      }
    case "reports":
      return {
        title: "Reports",
        filter: { passive: true },
        subtitle: "Looking at one doesn't take it from its agent",
        emptyState: [
          "No reports yet",
          <>
            A report waits until it is pulled, and wakes nobody. An agent files one with{" "}
            <code>earshot send NAME --kind ingest</code>.
          </>,
        ],
      }
    case "digest":
      return { title: "Digest", subtitle: "What the router has learned" }
    case "search": {
      const words = query.get("q")?.trim() ?? ""
      const advice = "A search finds messages that have a word starting with each of yours."
      return {
        title: "Search",
        words,
        emptyState: words ? ["Nothing found", `${advice} Try fewer.`] : ["Search every message", advice],
      }
    }
    case "all":
      return {
        title: "Everything",
        filter: {},
        to: null,
        subtitle: "All that the team has said",
        emptyState: ["Nobody has said anything yet", "Write below, and the answer appears here."],
      }
    default:
      return null
  }
}
