import { expect, test } from "vitest"
import { decodeOutput, decodeText } from "./decode.js"

test.for([
  ["names from find -print0", Buffer.from("a\0b\0src/index.jsx\0"), "NUL"],
  ["UTF-16 with no mark", Buffer.from("Hello", "utf16le"), "NUL"],
  ["big-endian UTF-16 with no mark", Buffer.from("Hello", "utf16le").swap16(), "NUL"],
  ["Latin-1", Buffer.from("café", "latin1"), "not UTF-8"],
  ["half a character", Buffer.from("é").subarray(0, 1), "not UTF-8"],
])("%s is refused, not guessed at", ([, bytes, cause]) => {
  expect(() => decodeText(bytes, "it")).toThrow(cause)
})

test("a program's output follows its byte-order mark, and says so where it has bytes that aren't text", () => {
  expect(decodeOutput(Buffer.from("\ufeffcafé", "utf16le"))).toBe("café")
  expect(decodeOutput(Buffer.from("café ok\n", "latin1"))).toMatch(/^caf\ufffd ok\n\n\(Some .* not UTF-8/)
})
