import { oneLine } from "../../../src/core/text.js"
import type { Entry } from "../../api/types.js"

/** The answers that a request offers. Without `onChoose`, the buttons are disabled. */
export function AnswerOptions({ entry, onChoose }: { entry: Entry; onChoose?(option: string): void }) {
  if (!entry.options) return null
  return (
    <div className="options">
      {entry.options.map((option, index) => (
        <button
          // biome-ignore lint/suspicious/noArrayIndexKey: options never change, and two may have the same text
          key={index}
          type="button"
          className="option row"
          data-hotkey={index + 1}
          disabled={!onChoose}
          onClick={() => onChoose?.(option)}
        >
          <span className="kbd" aria-hidden="true">
            {index + 1}
          </span>
          <span>{oneLine(option)}</span>
          {option === entry.recommend && <small>Recommended</small>}
        </button>
      ))}
    </div>
  )
}
