import type { Kind, Priority } from "../../../src/contract/kinds.js"
import { oneLine } from "../../../src/core/text.js"
import type { Entry } from "../../api/types.js"
import { type Draft, useDraft } from "../../hooks/use-draft.js"

export interface ReplyTarget {
  id: string
  from: string
  summary: string
  /** Who gets the text if it stops being a reply. What was private must not fall back to a room. */
  otherwise: string
  /** The user chose it. If not, it was the latest message of the thread when they began to write. */
  isPicked: boolean
}

interface Fields {
  text: string
  /** Where the conversation has no recipient of its own. */
  to: string
  kind: Kind | ""
  priority: Priority
  replyTo: ReplyTarget | null
}

export type MessageDraft = Draft<Fields>

export const EMPTY_MESSAGE: Fields = { text: "", to: "general", kind: "", priority: "normal", replyTo: null }

export function useMessageDraft(conversation: string): MessageDraft {
  return useDraft(`message ${conversation}`, EMPTY_MESSAGE)
}

export function targetOf({ id, from, to, room, subject, text }: Entry, me: string, isPicked: boolean): ReplyTarget {
  const otherwise = room ?? (from === me ? (to[0] ?? from) : from)
  return { id, from, summary: oneLine(subject ?? text, 140), otherwise, isPicked }
}
