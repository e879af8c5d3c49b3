import { areNumbered } from "../../../src/contract/options.js"
import { oneLine } from "../../../src/core/text.js"
import type { Entry } from "../../api/types.js"

/** The answers that a request offers. Without `onChoose`, the buttons are disabled. */
export function AnswerOptions({ entry, onChoose }: { entry: Entry; onChoose?(option: string): void }) {
  if (!entry.options) return null
  // Beside the options 4, 8 and 12, the key 2 would be one more number with another meaning.
  const hasKeys = areNumbered(entry.options)
  return (
    <div className="options">
      {entry.options.map((option, index) => (
        <button
          // biome-ignore lint/suspicious/noArrayIndexKey: options never change, and two may have the same text
          key={index}
          type="button"
          className="option row"
          data-hotkey={hasKeys ? index + 1 : undefined}
          disabled={!onChoose}
          onClick={() => onChoose?.(option)}
        >
          {hasKeys && (
            <span className="kbd" aria-hidden="true">
              {index + 1}
            </span>
          )}
          <span>{oneLine(option)}</span>
          {option === entry.recommend && <small>Recommended</small>}
        </button>
      ))}
    </div>
  )
}
