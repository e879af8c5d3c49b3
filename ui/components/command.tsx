import { oneLine } from "../../src/core/text.js"

/** A command for the terminal. One click selects all of it. */
export function Command({ text }: { text: string }) {
  return (
    <p className="suggested-command small">
      Try <code>{oneLine(text)}</code>
    </p>
  )
}
