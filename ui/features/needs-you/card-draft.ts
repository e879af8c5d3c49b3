import type { PendingItem } from "../../api/types.js"
import { type Draft, useDraft } from "../../hooks/use-draft.js"
import { draftStore } from "../../lib/drafts.js"
import { useStore } from "../../lib/store.js"
import type { QuestionDraft } from "../dialogs/questions.js"

// A card's draft holds a copy of its item, so that the card can stay after the item has left the list.

const PREFIX = "card "

interface Fields {
  text: string
  /** For a client's dialog with questions. `text` then has the same in words. */
  answers: QuestionDraft[]
  item: PendingItem | null
}

export interface CardDraft extends Draft<Fields> {
  write(text: string, answers?: QuestionDraft[]): void
}

const EMPTY: Fields = { text: "", answers: [], item: null }

/** A stall is known by its time, since its members change as they recover. A message's kind may change too. */
export function cardKey({ id, kind, since, members, message }: PendingItem): string {
  return message ? id : `${kind} ${members?.length ? since : id}`
}

export function useCardDraft(item: PendingItem): CardDraft {
  const draft = useDraft(PREFIX + cardKey(item), EMPTY)
  return { ...draft, write: (text, answers = []) => draft.set(text ? { text, answers, item } : EMPTY) }
}

/** The items on whose cards something is written. */
export function useDraftedItems(): PendingItem[] {
  return Object.entries(useStore(draftStore)).flatMap(([name, { fields }]) =>
    name.startsWith(PREFIX) ? ((fields as Fields | undefined)?.item ?? []) : [],
  )
}
