import { execFileSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { temporaryFolder } from "../../support/temporary-folder.js"

type Theme = { text: number; background: number }
export const DARK: Theme = { text: 200, background: 30 }
export const LIGHT: Theme = { text: 30, background: 250 }

/** The brightness of those of a terminal's 256 colours that are plain black and white. */
const COLOURS = { 16: 0, 231: 255 }
/** Whether a character has ink in its upper and its lower half. Any other text is left out. */
const HALVES = { "█": [true, true], "▀": [true, false], "▄": [false, true] }
const CELL = 6
const MARGIN = 4

/** Draws a command's output as a terminal would, and has zbar read the QR code in that picture. */
export function scan(output: string, theme: Theme): string {
  const rows = output.split("\n").flatMap((line) => halfRowsOf(line, theme))
  const [width, height] = [Math.max(...rows.map(({ length }) => length)), rows.length].map(
    (n) => (n + 2 * MARGIN) * CELL,
  )
  const cellOf = (pixel: number) => Math.floor(pixel / CELL) - MARGIN
  const pixels = Uint8Array.from(
    { length: width * height },
    (_, index) => rows[cellOf(index / width)]?.[cellOf(index % width)] ?? theme.background,
  )
  const picture = join(temporaryFolder(), "screen.pgm")
  writeFileSync(picture, Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), pixels]))
  return execFileSync("zbarimg", ["--quiet", "--raw", "--nodbus", picture], { encoding: "utf8" }).trim()
}

function halfRowsOf(line: string, theme: Theme): number[][] {
  const halves: number[][] = [[], []]
  let colours = theme
  for (const [character, codes] of line.replaceAll("\x1b", "␛").matchAll(/␛\[([\d;]*)m|./gu)) {
    if (codes === undefined) {
      for (const half of [0, 1]) halves[half].push(HALVES[character]?.[half] ? colours.text : colours.background)
      continue
    }
    const [, text, background] = /^38;5;(\d+);48;5;(\d+)$/.exec(codes) ?? []
    colours = text ? { text: COLOURS[text], background: COLOURS[background] } : theme
  }
  return halves
}
