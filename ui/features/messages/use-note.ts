import { typedAfter } from "../../hooks/use-send-text.js"
import { draftStore, updateDraft } from "../../lib/drafts.js"
import { useStore } from "../../lib/store.js"

/** The drafts of the composer and of a card, as far as they say what they answer. */
interface Answering {
  text?: string
  replyTo?: { id: string } | null
  item?: { id: string } | null
}

export interface Note {
  text: string
  /** Takes the note out of its draft, once it is sent. */
  remove(): void
}

const fieldsOf = (name: string): Answering => draftStore.get()[name]?.fields ?? {}

/** What the user has written in answer to a message, wherever they wrote it. */
export function useNote(id: string): Note | null {
  const name = Object.keys(useStore(draftStore)).find((name) => {
    const { text, replyTo, item } = fieldsOf(name)
    return text?.trim() && (replyTo ?? item)?.id === id
  })
  if (name === undefined) return null
  const { text = "" } = fieldsOf(name)
  return {
    text,
    remove() {
      const rest = typedAfter(text, fieldsOf(name).text ?? "")
      updateDraft(name, { fields: rest ? { ...fieldsOf(name), text: rest } : undefined })
    },
  }
}
