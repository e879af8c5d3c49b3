import type { Envelope } from "../../../contract/envelope.js"
import { KINDS, withArticle } from "../../../contract/kinds.js"
import { isoTime } from "../../../core/clock.js"
import { EarshotError } from "../../../core/errors.js"
import { oneLine } from "../../../core/text.js"
import type { Stage } from "../draft.js"

/** Checks that the kind fits the message, and fills in the kind's defaults. */
export const applyKindDefaults: Stage = (draft, { tx, settings }) => {
  const { envelope, kind, content } = draft
  const defaults = KINDS[kind]
  if (kind === "response" && !draft.original) {
    const hint = "Use earshot reply ID, or set replyTo."
    throw new EarshotError("invalid_input", "a response must say which message it answers.", hint)
  }
  const problem = draft.via !== "hub" && settings.dataChecks.get(kind)?.(content.data)
  if (problem) {
    throw new EarshotError(
      "invalid_input",
      `the data doesn't match this team's schema for ${kind}: ${oneLine(problem, 300)}.`,
      `The schema is under kinds.${kind} in earshot.yaml.`,
    )
  }

  const asksForAnswer = envelope.deadline !== undefined || content.options !== undefined
  draft.needsAnswer = envelope.requiresResponse ?? (defaults.needsAnswer || asksForAnswer)
  if (draft.needsAnswer && defaults.mode === "passive") {
    const hint = "Send a request instead."
    throw new EarshotError("invalid_input", `${withArticle(kind)} message never needs an answer.`, hint)
  }
  if (asksForAnswer && !draft.needsAnswer) {
    throw new EarshotError("invalid_input", "a deadline or options need an answer, but requiresResponse is false.")
  }
  draft.deadline = deadlineOf(envelope, tx.now)
  draft.priority = envelope.priority ?? defaults.priority
  draft.mode = draft.chosenMode ?? defaults.mode
  if (draft.needsAnswer && draft.mode === "quiet") {
    draft.mode = "wake"
    draft.notes.push(`A${withArticle(kind).slice(1)} is quiet, but this one needs an answer, so it wakes.`)
  }
}

function deadlineOf({ deadline }: Envelope, now: number): number | null {
  if (!deadline) return null
  const time = "at" in deadline ? deadline.at : now + deadline.after
  if (time > now) return time
  throw new EarshotError("invalid_input", `the deadline, ${isoTime(time)}, has already passed.`, "Give a later one.")
}
