import { type FormEvent, useId, useState } from "react"
import type { Question } from "../../../src/contract/dialog.js"
import type { HubMutation } from "../../api/queries.js"
import { Button } from "../../components/button.js"
import { ExactText } from "./exact-text.js"

interface Draft {
  chosen: string[]
  words: string
}

const EMPTY: Draft = { chosen: [], words: "" }

export function QuestionForm({
  id,
  questions,
  mutation,
}: {
  id: string
  questions: Question[]
  mutation: HubMutation
}) {
  const [drafts, setDrafts] = useState(() => questions.map(() => EMPTY))
  const answers = drafts.map(({ chosen, words }) => (words.trim() ? [...chosen, words.trim()] : chosen))
  const isComplete = answers.every((answer) => answer.length > 0)

  function submit(event: FormEvent): void {
    event.preventDefault()
    if (isComplete) void mutation.mutate("answerDialog", { id, decision: "answer", answers })
  }

  return (
    <form className="dialog-questions" onSubmit={submit}>
      {questions.map((question, index) => (
        <QuestionFields
          // biome-ignore lint/suspicious/noArrayIndexKey: a dialog never changes
          key={index}
          question={question}
          draft={drafts[index] ?? EMPTY}
          onChange={(draft) => setDrafts(drafts.with(index, draft))}
        />
      ))}
      <div className="dialog-actions">
        <Button type="submit" variant="primary" aria-disabled={!isComplete || mutation.isPending}>
          Send answer
        </Button>
      </div>
    </form>
  )
}

function QuestionFields({
  question,
  draft,
  onChange,
}: {
  question: Question
  draft: Draft
  onChange(draft: Draft): void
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
            onChange={() =>
              onChange(allowsSeveral ? { words, chosen: toggled(label) } : { words: "", chosen: [label] })
            }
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
          placeholder="Or answer in your own words"
          value={words}
          onChange={({ target }) => onChange({ chosen: allowsSeveral ? chosen : [], words: target.value })}
        />
      )}
    </fieldset>
  )
}
