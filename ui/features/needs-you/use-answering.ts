import { useState } from "react"
import type { EarshotError } from "../../../src/core/errors.js"
import { refetchAll, useHubMutation } from "../../api/queries.js"
import { typedAfter } from "../../hooks/use-send-text.js"
import { useUndoable } from "../../hooks/use-undoable.js"
import type { Answer } from "./answers.js"
import type { CardDraft } from "./card-draft.js"

export interface Answering {
  /** An answer that one tap gave, and that can still be undone. */
  waiting: Answer | null
  sending: Answer | null
  /** Says what the latest answer has done, with any remarks of the hub's. */
  sent: string | null
  error: EarshotError | null
  start(answer: Answer): void
  undo(): void
  sendNow(answer: Answer): Promise<void>
  forget(): void
}

/** Takes a card's answer to the hub. The note leaves the draft only once a call has delivered it. */
export function useAnswering(draft: CardDraft, isClosed: boolean): Answering {
  const { mutate, error } = useHubMutation()
  const [sending, setSending] = useState<Answer | null>(null)
  const [sent, setSent] = useState<string | null>(null)

  async function sendNow(answer: Answer): Promise<void> {
    if (sending) return
    const note = draft.read().text
    setSent(null)
    setSending(answer)
    const notes: string[] = []
    for (const { name, input, takesNote } of answer.steps) {
      const result = await mutate(name, input, draft)
      if (!result) return setSending(null)
      if ("notes" in result) notes.push(...(result.notes ?? []))
      if (takesNote) draft.write(typedAfter(note, draft.read().text))
    }
    setSent([answer.done, ...notes].join(" "))
    // The buttons must not come back for the moment until the list has caught up.
    await refetchAll()
    setSending(null)
  }

  return { ...useUndoable(sendNow, isClosed), sending, sent, error, sendNow, forget: () => setSent(null) }
}
