import { oneLine } from "../../../src/core/text.js"
import { useOverview } from "../../api/overview.js"
import { useHubMutation } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { ErrorAlert } from "../../components/feedback.js"
import { ControlsOrStatus } from "../../components/undo.js"
import { useUndoable } from "../../hooks/use-undoable.js"
import { AnswerOptions } from "./answer-options.js"

/** The options of a request, in a conversation. Any human can answer for the one that was asked, after the deadline too. */
export function MessageOptions({ entry }: { entry: Entry }) {
  const { me, members } = useOverview()
  const { mutate, isPending, error } = useHubMutation()
  const isUnanswered = entry.request?.state === "open" || entry.request?.state === "timed_out"
  const isForHumans = entry.deliveries.some(({ to }) => members.some(({ name, human }) => human && name === to))
  const canAnswer = isUnanswered && isForHumans && entry.from !== me
  const { waiting, start, undo } = useUndoable(
    (choice: string) => mutate("send", { replyTo: entry.id, choice }),
    !canAnswer,
  )
  const status = waiting === null ? isPending && "Sending…" : `Choosing “${oneLine(waiting, 80)}”…`
  return (
    <>
      <ControlsOrStatus status={status} onUndo={waiting === null ? null : undo}>
        <AnswerOptions entry={entry} onChoose={canAnswer ? start : undefined} />
      </ControlsOrStatus>
      <ErrorAlert error={error} />
    </>
  )
}
