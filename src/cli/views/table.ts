import { stripVTControlCharacters } from "node:util"

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\uff01-\uff60]/gu

export function widthOf(text: string): number {
  return [...stripVTControlCharacters(text).replace(/\p{M}/gu, "").replace(WIDE, "..")].length
}

/** Columns two spaces apart. One that is empty in every row takes no room. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => widthOf(row[column] ?? ""))))
  const padded = (cell: string, column: number) =>
    widths[column] ? cell + " ".repeat((widths[column] ?? 0) - widthOf(cell) + 2) : ""
  return rows.map((row) => row.map(padded).join("").trimEnd())
}
