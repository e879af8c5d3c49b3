import { revealInvisible } from "../../../src/contract/wording/dialog.js"

/** An agent's text as it is: not Markdown, not shortened, and with its invisible characters spelled out. */
export function ExactText({ text }: { text: string }) {
  return revealInvisible(text).map((part, index) =>
    part.isInvisible ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: a dialog never changes
      <mark key={index} className="invisible-character" title="An invisible character">
        {part.text}
      </mark>
    ) : (
      part.text
    ),
  )
}
