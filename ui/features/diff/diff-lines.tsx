import "./diff.css"
import { useMemo, useState } from "react"
import { counted, printable } from "../../../src/core/text.js"
import { linesOfPatch, type PatchLine } from "./patch.js"

const STEP = 400

const SIGNS: Record<PatchLine["kind"], string> = { added: "+", removed: "−", context: " ", heading: "" }

/** One file's patch. Long lines wrap, so that nothing scrolls sideways. */
export function DiffLines({ text, isCut }: { text: string; isCut: boolean }) {
  const lines = useMemo(() => linesOfPatch(text), [text])
  const [limit, setLimit] = useState(STEP)
  const hidden = lines.length - limit
  return (
    <>
      <div className="diff-lines">
        {lines.slice(0, limit).map(({ kind, number, text: line }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a patch never changes
          <div key={index} data-kind={kind} data-number={number}>
            <span>{SIGNS[kind]}</span>
            <span>{printable(line.replace(/\r$/, "␍"))}</span>
          </div>
        ))}
      </div>
      {lines.length === 0 && <p className="diff-note meta">No line of it has changed.</p>}
      {hidden > 0 && (
        <button type="button" className="diff-note text-button" onClick={() => setLimit(limit + STEP)}>
          Show {counted(Math.min(STEP, hidden), "more line")}
        </button>
      )}
      {isCut && hidden <= 0 && <p className="diff-note meta">The rest is too long to show here.</p>}
    </>
  )
}
