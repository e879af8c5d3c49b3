import type { Output } from "../../contract/operations.js"
import { describeSides, NO_OVERLAPS } from "../../contract/wording/overlaps.js"
import { counted, oneLine, printable } from "../../core/text.js"
import { style } from "../helpers/terminal.js"
import { table } from "./table.js"
import { wrap } from "./wrap.js"

const FILES_SHOWN = 12

export function viewOverlaps({ overlaps, notes }: Output<"overlaps">): string {
  const sections = overlaps.map((overlap) => {
    const conflicts = new Set(overlap.conflicts)
    const files = [...conflicts, ...overlap.files.filter((file) => !conflicts.has(file))]
    const rows = files
      .slice(0, FILES_SHOWN)
      .map((file) => [conflicts.has(file) ? style.red("conflict") : style.dim("both change"), showPath(file)])
    const more = files.length - rows.length
    const lines = [
      ...table(rows),
      ...(more > 0 ? [style.dim(`and ${counted(more, "more file")}; --json lists all`)] : []),
    ]
    return [style.bold(oneLine(describeSides(overlap))), ...lines.map((line) => `  ${line}`)].join("\n")
  })
  const remarks = notes.map((note) => style.yellow(wrap("", oneLine(note), 2)))
  return [...sections, ...remarks].join("\n\n") || NO_OVERLAPS
}

/** A name with a line break or the like is quoted, so that it reads as one name. */
function showPath(path: string): string {
  return oneLine(path) === path ? path : printable(JSON.stringify(path))
}
