import stringWidth from "string-width"

/** Common letters and punctuation, and the symbols that our own views draw. Each is one column wide. */
const NARROW = /[\u00b0-\u02ff\u0370-\u0482\u2010-\u2027«»█░→✓✗]/g

/** The columns that text takes in a terminal. string-width needs 17 ms to start on anything but ASCII, hence `NARROW`. */
export function widthOf(text: string): number {
  return stringWidth(text.replace(NARROW, "."))
}

type Rows = readonly (readonly string[])[]

/** Lines of columns that are two spaces apart. A column that is empty in every row takes no room. */
export function table(rows: Rows): string[] {
  const starts = paddedTable(rows.map((row) => row.slice(0, -1)))
  return rows.map((row, index) => `${starts[index]}${row.at(-1)}`.trimEnd())
}

/** Like `table`, but the last column is padded too, so that text can follow each line. */
export function paddedTable(rows: Rows): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => widthOf(row[column] ?? ""))))
  const pad = (cell: string, column: number) =>
    widths[column] ? cell + " ".repeat(widths[column] - widthOf(cell) + 2) : ""
  return rows.map((row) => row.map(pad).join(""))
}
