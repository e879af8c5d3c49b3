import { expect, test } from "vitest"
import { listed, oneLine, printable } from "./text.js"

test("what a terminal would obey is spelled out, and ordinary text is left alone", () => {
  expect(printable("\x1b[2J\r\b\x9b\u202e")).toBe("\\u001b[2J\\u000d\\u0008\\u009b\\u202e")
  expect(printable("a\tb\n👩‍👧 שלום")).toBe("a\tb\n👩‍👧 שלום")
})

test("a shortened line has no line break, and doesn't end in half a character", () => {
  expect(oneLine(" a\r\n\u2028b ")).toBe("a b")
  expect(oneLine("😀😀😀", 4)).toBe("😀…")
})

test("a long list ends in a count of the rest", () => {
  expect(listed(["a", "b", "c"], "or", 3)).toBe("a, b or c")
  expect(listed(["a", "b", "c", "d"], "and", 3)).toBe("a, b and 2 more")
})
