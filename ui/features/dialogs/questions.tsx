import "./dialogs.css"
import { type FormEvent, useId } from "react"
import type { Question } from "../../../src/contract/dialog.js"
import { Button } from "../../components/button.js"
import { ExactText } from "./exact-text.js"

export interface QuestionDraft {
  chosen: string[]
  words: string
}

const EMPTY: QuestionDraft = { chosen: [], words: "" }

/** A question that takes one answer gets an option and the words beside it as one. */
function answerOf({ chosen, words }: QuestionDraft, question?: Question): string[] {
  const parts = words.trim() ? [...chosen, words.trim()] : chosen
  return question?.allowsSeveral || parts.length < 2 ? parts : [parts.join(": ")]
}

interface Props {
  questions: Question[]
  drafts: QuestionDraft[]
  /** `inWords` can be sent as a message if the dialog closes first. It is empty while nothing is filled in. */
  onChange(inWords: string, drafts: QuestionDraft[]): void
  submitLabel: string
  onSubmit(answers: string[][]): void
}

/** The questions of a coding client's dialog. */
export function Questions({ questions, drafts: given, onChange, submitLabel, onSubmit }: Props) {
  const drafts = questions.map((_, index) => given[index] ?? EMPTY)
  const answers = drafts.map((draft, index) => answerOf(draft, questions[index]))
  const isComplete = answers.every((answer) => answer.length > 0)

  function change(changed: QuestionDraft[]): void {
    const lines = changed.flatMap((draft, index) =>
      draft.words || draft.chosen.length > 0
        ? `${questions[index]?.text} ${answerOf(draft, questions[index]).join(", ")}`
        : [],
    )
    onChange(lines.join("\n"), changed)
  }

  function submit(event: FormEvent): void {
    event.preventDefault()
    if (isComplete) onSubmit(answers)
  }

  return (
    <form className="dialog-questions" onSubmit={submit}>
      {questions.map((question, index) => (
        <QuestionFields
          // biome-ignore lint/suspicious/noArrayIndexKey: a dialog never changes
          key={index}
          question={question}
          draft={drafts[index] ?? EMPTY}
          onChange={(draft) => change(drafts.with(index, draft))}
        />
      ))}
      <Button type="submit" variant="primary" disabled={!isComplete}>
        {submitLabel}
      </Button>
    </form>
  )
}

function QuestionFields({
  question,
  draft,
  onChange,
}: {
  question: Question
  draft: QuestionDraft
  onChange(draft: QuestionDraft): void
}) {
  const { text, options, allowsSeveral, allowsText } = question
  const { chosen, words } = draft
  const group = useId()
  const toggled = (label: string) =>
    chosen.includes(label) ? chosen.filter((one) => one !== label) : [...chosen, label]
  return (
    <fieldset>
      <legend>
        <ExactText text={text} />
      </legend>
      {options.map(({ label, description }) => (
        <label key={label} className="dialog-option">
          <input
            type={allowsSeveral ? "checkbox" : "radio"}
            name={group}
            checked={chosen.includes(label)}
            onChange={() => onChange({ words, chosen: allowsSeveral ? toggled(label) : [label] })}
            // Without this, words alone could no longer be the answer once an option had been tapped.
            onClick={() => !allowsSeveral && allowsText && chosen.includes(label) && onChange({ words, chosen: [] })}
          />
          <span>
            <ExactText text={label} /> {description && <small className="muted">{description}</small>}
          </span>
        </label>
      ))}
      {allowsText && (
        <input
          type="text"
          aria-label="Answer in your own words"
          placeholder="Add a note, or your own answer"
          value={words}
          onChange={({ target }) => onChange({ chosen, words: target.value })}
        />
      )}
    </fieldset>
  )
}
