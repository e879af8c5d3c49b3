import type { ReactNode } from "react"
import type { Input } from "../../../src/contract/operations.js"
import { HUB } from "../../../src/core/names.js"
import type { Tab } from "../../components/layout.js"
import { type Address, directPath, pathOf } from "../../lib/router.js"

/** What a conversation's address stands for. */
export interface Source {
  title: string
  which?: Input<"conversation">
  /** For a search, in place of `which`. */
  words?: string
  /** The member that it is with or about. */
  member?: string
  room?: string
  /** Whom the composer writes to. Null lets the person choose, and with none it only replies. */
  to?: string | null
  tabs?: Tab[]
  note?: string
  ifEmpty?: [title: string, advice: ReactNode]
}

export function sourceAt({ parts: [, kind, name = ""], query }: Address, me: string): Source {
  const tabs: Tab[] = [
    [directPath(name), "With you"],
    [pathOf("conversations", "of", name), "All its mail"],
  ]
  switch (kind) {
    case "with":
      return {
        title: name,
        which: { member: me, with: name },
        ...(name === HUB ? { note: "The hub's own notices to you" } : { to: name, tabs }),
        member: name,
        ifEmpty: [
          `Nothing between you and ${name} yet`,
          "Write below. A question waits for an answer, and a heads-up wakes nobody.",
        ],
      }
    case "of":
      return {
        title: name,
        which: { member: name },
        member: name,
        to: name,
        tabs,
        ifEmpty: [`${name} has no mail yet`, "All that it sends and gets appears here. Write below to start."],
      }
    case "room":
      return {
        title: `#${name}`,
        which: { member: name },
        room: name,
        to: name,
        ifEmpty: [`Nothing in #${name} yet`, "Ask below, and the router picks who answers. Or name an agent with @."],
      }
    case "thread":
      return {
        title: "Thread",
        which: { thread: name },
        ifEmpty: ["Nothing here", "Pick a conversation from the list."],
      }
    case "reports":
      return {
        title: "Reports",
        which: { passive: true },
        note: "Looking at one doesn't take it from its agent",
        ifEmpty: [
          "No reports yet",
          <>
            A report waits until it is pulled, and wakes nobody. An agent files one with{" "}
            <code>earshot send NAME --kind ingest</code>.
          </>,
        ],
      }
    case "digest":
      return { title: "Digest", note: "What the router has learned" }
    case "search": {
      const words = query.get("q")?.trim() ?? ""
      const advice = "A search finds messages that have a word starting with each of yours."
      return {
        title: "Search",
        words,
        ifEmpty: words ? ["Nothing found", `${advice} Try fewer.`] : ["Search every message", advice],
      }
    }
    default:
      return {
        title: "Everything",
        which: {},
        to: null,
        note: "All that the team has said",
        ifEmpty: ["Nobody has said anything yet", "Write below, and the answer appears here."],
      }
  }
}
