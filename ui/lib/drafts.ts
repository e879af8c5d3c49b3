import { readStorage, writeStorage } from "./storage.js"
import { createStore } from "./store.js"

/** A call whose answer hasn't come. The same request is repeated under the same key, so it takes effect once. */
export interface Attempt {
  request: string
  key: string
}

export interface StoredDraft {
  fields?: object
  attempt?: Attempt
}

/** All that this tab's user has written and not sent, by the name of the place where they wrote it. */
export const draftStore = createStore(readStorage<Record<string, StoredDraft>>("sessionStorage", "drafts", {}))

export function updateDraft(name: string, changes: StoredDraft): void {
  const { [name]: before, ...others } = draftStore.get()
  const draft = { ...before, ...changes }
  draftStore.set(draft.fields || draft.attempt ? { ...others, [name]: draft } : others)
  writeStorage("sessionStorage", "drafts", draftStore.get())
}
