import { oneLine } from "../../../src/core/text.js"
import { useOverview } from "../../api/overview.js"
import { useHubMutation } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { ErrorAlert } from "../../components/feedback.js"
import { ControlsOrStatus } from "../../components/undo.js"
import { useUndoable } from "../../hooks/use-undoable.js"
import { AnswerOptions } from "./answer-options.js"
import { type Note, useNote } from "./use-note.js"

/** The options of a request, in a conversation. Any human can answer for the one that was asked, after the deadline too. */
export function MessageOptions({ entry }: { entry: Entry }) {
  const { me, members } = useOverview()
  const { mutate, isPending, error } = useHubMutation()
  const isUnanswered = entry.request?.state === "open" || entry.request?.state === "timed_out"
  const isForHumans = entry.deliveries.some(({ to }) => members.some(({ name, human }) => human && name === to))
  const canAnswer = isUnanswered && isForHumans && entry.from !== me
  const note = useNote(entry.id)
  const { waiting, start, undo } = useUndoable(async ({ choice, note }: { choice: string; note: Note | null }) => {
    if (await mutate("send", { replyTo: entry.id, choice, text: note?.text })) note?.remove()
  }, !canAnswer)
  const status = waiting ? `Choosing “${oneLine(waiting.choice, 80)}”…` : isPending && "Sending…"
  return (
    <>
      <ControlsOrStatus status={status} onUndo={waiting && undo}>
        <AnswerOptions entry={entry} onChoose={canAnswer ? (choice) => start({ choice, note }) : undefined} />
      </ControlsOrStatus>
      {canAnswer && note && <p className="meta truncate">An option goes with your note: {oneLine(note.text, 140)}</p>}
      <ErrorAlert error={error} />
    </>
  )
}
