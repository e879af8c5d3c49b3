import stringWidth from "string-width"

/** The symbols that our own views draw. Each is one column wide. */
const SYMBOLS = /[█░·…→✓✗]/g

/** The columns that text takes in a terminal. Symbols are replaced first, since only ASCII is quick to measure. */
export function widthOf(text: string): number {
  return stringWidth(text.replace(SYMBOLS, "."))
}

type Rows = readonly (readonly string[])[]

/** Lines of columns that are two spaces apart. A column that is empty in every row takes no room. */
export function table(rows: Rows): string[] {
  return paddedTable(rows).map((line) => line.trimEnd())
}

/** Like `table`, but the last column is padded too, so that text can follow each line. */
export function paddedTable(rows: Rows): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => widthOf(row[column] ?? ""))))
  const pad = (cell: string, column: number) =>
    widths[column] ? cell + " ".repeat(widths[column] - widthOf(cell) + 2) : ""
  return rows.map((row) => row.map(pad).join(""))
}
