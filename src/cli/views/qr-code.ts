import { renderUnicodeCompact } from "uqr"
import { hasColour } from "../helpers/terminal.js"

/** White on black from the fixed part of the 256 colours, since a theme may change the first 16. */
const WHITE_ON_BLACK = "\x1b[38;5;231;48;5;16m"
const RESET = "\x1b[0m"

/** The blocks are the code's light squares. With no colour it is right on a dark terminal, and inverted on a light one. */
export function viewQrCode(text: string): string {
  const lines = renderUnicodeCompact(text, { border: 2 }).split("\n")
  return lines.map((line) => (hasColour ? WHITE_ON_BLACK + line + RESET : line)).join("\n")
}
