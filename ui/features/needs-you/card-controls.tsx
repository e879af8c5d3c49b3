import { useEffect, useRef, useState } from "react"
import type { DialogRequest } from "../../../src/contract/dialog.js"
import type { PendingItem } from "../../api/types.js"
import { Busy } from "../../components/busy.js"
import { ErrorAlert } from "../../components/feedback.js"
import { ControlsOrStatus } from "../../components/undo.js"
import { Questions } from "../dialogs/questions.js"
import { AnswerOptions } from "../messages/answer-options.js"
import { AnswerForm } from "./answer-form.js"
import { type Answer, answerQuestions, choose, offerAfterClosing, offerFor } from "./answers.js"
import { useCardDraft } from "./card-draft.js"
import { type Answering, useAnswering } from "./use-answering.js"
import type { Fate } from "./use-fate.js"

interface Props {
  item: PendingItem
  dialog: DialogRequest | undefined
  /** Set once the item has left the list. */
  fate: Fate | null
}

/** All that answers a card, and what has come of the answer. The field stays while the user writes, whatever happens. */
export function CardControls({ item, dialog, fate }: Props) {
  const [isGone, isClosed] = [fate !== null, fate?.takesAnswer === false]
  const draft = useCardDraft(item)
  const answering = useAnswering(draft, isClosed)
  const { waiting, sending, sent, error, start, undo, sendNow, forget } = answering
  const [isInField, setIsInField] = useState(false)
  const [remark, setRemark] = useState("")
  const element = useRef<HTMLDivElement>(null)
  const { text, answers } = draft.value
  const isInDoubt = !sending && draft.attempt() !== undefined

  // biome-ignore lint/correctness/useExhaustiveDependencies: an item comes back if its answer is withdrawn
  useEffect(() => (isGone ? undefined : forget()), [isGone])

  // An answer that may have been lost is offered again as it was, so that repeating it makes no double.
  const takesAnswer = !isClosed || isInDoubt
  const usual = offerFor(item, dialog, text)
  const offer = takesAnswer && usual ? usual : offerAfterClosing(item, usual, text)
  const questions = dialog?.kind === "question" && dialog.questions
  if (!usual && !questions && !text && !sent) return null

  /** The controls are about to give way, and the keyboard must not lose its place. */
  const withFocusKept = (act: (answer: Answer) => unknown) => (answer: Answer) => {
    element.current?.closest("article")?.focus({ preventScroll: true })
    act(answer)
  }
  const press = withFocusKept(start)
  // After Enter the field stays, since a second line often follows.
  const submit = isInField ? sendNow : withFocusKept(sendNow)
  const status = statusOf(answering, fate, { isInField, hasText: text !== "" })
  const news = remarkOn(answering, fate, { isInDoubt, isUnsent: isClosed && text !== "" })
  // Behind a status the line stays as it was, so that the card keeps its height.
  if (!status && news !== remark) setRemark(news)

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only notes where the focus is
    <div
      ref={element}
      className="stack"
      onFocus={({ target }) => setIsInField(target.matches("input, textarea"))}
      onBlur={() => setIsInField(false)}
    >
      {(waiting || sending) && <Busy />}
      <ControlsOrStatus status={status} onUndo={waiting && undo}>
        {item.message && (
          <AnswerOptions
            entry={item.message}
            onChoose={takesAnswer ? (option) => press(choose(item, option, text)) : undefined}
          />
        )}
        {questions ? (
          <Questions
            questions={questions}
            drafts={answers}
            onChange={draft.write}
            submitLabel={takesAnswer ? "Send answer" : "Send as a message"}
            onSubmit={(given) => submit(takesAnswer ? answerQuestions(item, given) : offer.submit)}
          />
        ) : (
          <AnswerForm offer={offer} draft={draft} onSubmit={submit} onPress={press} />
        )}
        <p className="card-hint" role="status">
          {remark ? <span className={sent && !text ? "green" : "amber"}>{remark}</span> : offer.hint}
          {fate && text && (
            <button type="button" className="text-button" onClick={draft.clear}>
              Discard it
            </button>
          )}
        </p>
      </ControlsOrStatus>
      <ErrorAlert error={isGone && isInDoubt ? null : error} />
    </div>
  )
}

/** The words that stand in place of the controls, if any. */
function statusOf(
  { waiting, sending, sent }: Answering,
  fate: Fate | null,
  field: { isInField: boolean; hasText: boolean },
) {
  if (waiting) return `${waiting.doing}…`
  if (field.isInField) return null
  if (sending) return sent ?? `${sending.doing}…`
  if (!fate || field.hasText) return null
  return sent ?? (fate.takesAnswer ? null : fate.sentence)
}

/** The words below the controls, if there is news to tell in place of the hint. */
function remarkOn(
  { sending, sent, error }: Answering,
  fate: Fate | null,
  draft: { isInDoubt: boolean; isUnsent: boolean },
) {
  if (sending && !sent) return `${sending.doing}…`
  const doubt = (fate || !error) && "It isn't known whether your answer arrived. Giving it again makes no double."
  const unsent = sent ? "What is here now has not been sent." : "What you wrote has not been sent."
  return [sent ?? fate?.sentence, draft.isInDoubt ? doubt : draft.isUnsent && unsent].filter(Boolean).join(" ")
}
