import type { DialogAnswer, DialogRequest } from "../../contract/dialog.js"
import type { Environment } from "../../core/environment.js"

type HookInput = Record<string, unknown>

/** What a window shows of a dialog that a hook holds. A `hidden` one appears only once the hook has ended. */
export type DialogState = "shown" | "hidden" | "closed"

/** How a client's dialogs are answered from elsewhere, by the hook that reports them if that was run with `--hold`. */
export interface DialogAdapter {
  /** The client takes no answer to a permission dialog from elsewhere. */
  onlyQuestions?: true
  /** All that the dialog asks. Null if it can't be answered from elsewhere. */
  requestIn(input: HookInput): DialogRequest | null
  /** The JSON with which the hook answers it. */
  formatAnswer(input: HookInput, answer: DialogAnswer): object
  /** Returns a function that the hook polls. A client may instead end the hook, with SIGTERM, when the dialog closes. */
  watch(input: HookInput, env: Environment): () => DialogState
  /** For a client that hides some dialogs while they are held: which ones, as a sentence for the human. */
  whyOnlyInWindow?: string
}
