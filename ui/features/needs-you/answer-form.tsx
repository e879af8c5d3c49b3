import type { FormEvent } from "react"
import { Button, IconButton } from "../../components/button.js"
import { TextArea } from "../../components/text-area.js"
import type { Answer, Offer } from "./answers.js"
import type { CardDraft } from "./card-draft.js"

interface Props {
  offer: Offer
  draft: CardDraft
  onSubmit(answer: Answer): void
  onPress(answer: Answer): void
}

/** The reply field of a card, and its buttons. */
export function AnswerForm({ offer: { field, submit, buttons }, draft, onSubmit, onPress }: Props) {
  const { text } = draft.value

  function submitText(event: FormEvent): void {
    event.preventDefault()
    if (text.trim()) onSubmit(submit)
  }

  return (
    <form className="answer-form" onSubmit={submitText}>
      <div className="field grow">
        <TextArea
          aria-label={field.label}
          placeholder={field.placeholder}
          data-hotkey="r"
          value={text}
          onChange={({ target }) => draft.write(target.value)}
        />
        {buttons.every(({ label }) => label !== submit.label) && (
          <IconButton type="submit" icon="send" label={submit.label} disabled={!text.trim()} />
        )}
      </div>
      {buttons.map((answer) => (
        <Button
          key={answer.label}
          variant={answer.isPrimary && "primary"}
          data-hotkey={answer.hotkey}
          disabled={answer.isDisabled}
          onClick={() => onPress(answer)}
        >
          {answer.label}
        </Button>
      ))}
    </form>
  )
}
