import type { ReactNode } from "react"
import { inWords } from "../lib/format.js"

interface Props<Word> {
  label: string
  words: readonly Word[]
  chosen: Word
  titleOf?(word: Word): string
  onChoose(word: NoInfer<Word>): void
}

export function Choices<Word extends string>({
  label,
  words,
  chosen,
  titleOf = inWords,
  onChoose,
}: Props<Word>): ReactNode {
  return (
    <fieldset className="choices" aria-label={label}>
      {words.map((word) => (
        <button key={word} type="button" aria-pressed={word === chosen} onClick={() => onChoose(word)}>
          {titleOf(word)}
        </button>
      ))}
    </fieldset>
  )
}
