import type { ReactNode } from "react"
import { oneLine } from "../../../src/core/text.js"
import type { Entry } from "../../api/types.js"

/** With no `onChoose` they are only shown. */
export function Options({ entry, onChoose }: { entry: Entry; onChoose?(option: string): void }): ReactNode {
  return (
    entry.options && (
      <div className="options">
        {entry.options.map((option, index) => (
          <button
            // biome-ignore lint/suspicious/noArrayIndexKey: they never change, and two may read alike
            key={index}
            type="button"
            className="option"
            data-key={index + 1}
            disabled={!onChoose}
            onClick={() => onChoose?.(option)}
          >
            <span className="key" aria-hidden="true">
              {index + 1}
            </span>
            <span>{oneLine(option)}</span>
            {option === entry.recommend && <small>Recommended</small>}
          </button>
        ))}
      </div>
    )
  )
}
