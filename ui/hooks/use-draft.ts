import { useSyncExternalStore } from "react"
import type { AttemptKeeper } from "../api/queries.js"
import { draftStore, updateDraft } from "../lib/drafts.js"

export interface Draft<Fields> extends AttemptKeeper {
  value: Fields
  /** The latest value, for code that runs after a wait. */
  read(): Fields
  set(changes: Partial<Fields>): void
  clear(): void
}

/**
 * A form's fields, kept together through navigation and reloads. Pass the draft to `mutate`, which keeps the call's key
 * in it until the hub has answered.
 */
export function useDraft<Fields extends object>(name: string, empty: Fields): Draft<Fields> {
  const stored = () => draftStore.get()[name]
  const read = (): Fields => ({ ...empty, ...stored()?.fields })
  useSyncExternalStore(draftStore.subscribe, stored)
  return {
    value: read(),
    read,
    set(changes) {
      const fields = { ...read(), ...changes }
      updateDraft(name, { fields: JSON.stringify(fields) === JSON.stringify(empty) ? undefined : fields })
    },
    clear: () => updateDraft(name, { fields: undefined, attempt: undefined }),
    attempt: () => stored()?.attempt,
    keepAttempt: (attempt) => updateDraft(name, { attempt }),
  }
}
