import stringWidth from "string-width"
import { expect, test } from "vitest"
import { table, widthOf } from "./table.js"
import { wrap, wrapParts } from "./wrap.js"

test("columns line up behind wide letters, emoji, accents and colour", () => {
  const names = ["美咲", "👩‍💻", "zoe\u0308", "\x1b[1mira\x1b[22m", "█░"]
  const gaps = table(names.map((name) => [name, "", "x"])).map((line) => / +(?=x)/.exec(line)[0].length)
  expect(gaps).toEqual([2, 4, 3, 3, 4])
})

test("the shortcut for narrow characters agrees with string-width", () => {
  const characters = Array.from({ length: 0x2800 }, (_, code) => String.fromCharCode(code))
  expect(characters.filter((character) => widthOf(character) !== stringWidth(character))).toEqual([])
})

test("text is broken between words and indented, and a long word stays whole", () => {
  expect(wrap("-> ", "one two three /a/very/long/path", 3, 12)).toBe("-> one two\n   three\n   /a/very/long/path")
  expect(wrap("Claude ", "is now connected", 2, 14)).toBe("Claude is now\n  connected")
  expect(wrap("Claude Code on this ", "/a/long/path", 2, 24)).toBe("Claude Code on this\n  /a/long/path")
  expect(wrap("", "日本語 日本語 日本語", 0, 13)).toBe("日本語 日本語\n日本語")
})

test("parts stay whole, and no line ends in their separator", () => {
  expect(wrapParts("ira  ", ["2 unread", "seen today", "1 wake"], " · ", 2, 21)).toBe(
    "ira  2 unread\n  seen today · 1 wake",
  )
})
