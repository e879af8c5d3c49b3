import { parse } from "jsonc-parser"
import { expect, test } from "vitest"
import { append, remove } from "./json-text.js"

function parsed(text: string) {
  const errors = []
  const value = parse(text, errors, { allowTrailingComma: true })
  expect(errors, text).toEqual([])
  return value
}

const GAPS = ["", " ", "\n\t", " /* a, b */ ", " // c, ]\r\n  "]

/** Two items in brackets, with each kind of space and comment in each place. */
function* layouts(open: string, [first, second]: string[], close: string) {
  for (const a of GAPS)
    for (const b of GAPS)
      for (const c of GAPS)
        for (const d of GAPS)
          for (const last of ["", ","]) yield `${open}${a}${first}${b},${c}${second}${last}${d}${close}`
}

const commentsIn = (text: string) => text.match(/\/\*.*?\*\/|\/\/.*\S/g)

test("whatever the layout, an addition is read back, and removing it gives back the very text", () => {
  const value = { deep: [1] }
  for (const text of layouts("[", ["1", "2"], "]")) {
    const added = append(text, [], value)
    expect([parsed(added), remove(added, [2])], added).toEqual([[1, 2, value], text])
  }
  for (const text of layouts("{", ['"a": 1', '"b": 2'], "}")) {
    const added = append(text, [], value, "c")
    expect([parsed(added), remove(added, ["c"])], added).toEqual([{ a: 1, b: 2, c: value }, text])
  }
})

test("whatever the layout, items can be removed in either order, and every comment stays", () => {
  for (const text of layouts("[", ["1", "2"], "]"))
    for (const index of [0, 1]) {
      const one = remove(text, [index])
      const none = remove(one, [0])
      expect([parsed(one), parsed(none), commentsIn(none)], text).toEqual([[2 - index], [], commentsIn(text)])
    }
})

test("an addition follows the file's indentation and line ends", () => {
  expect(append('{\r\n\t"a": {}\r\n}', ["a"], [1], "b")).toBe(
    '{\r\n\t"a": {\r\n\t\t"b": [\r\n\t\t\t1\r\n\t\t]\r\n\t}\r\n}',
  )
})

test("of two properties with one name, the one that parsers read is changed", () => {
  expect(append('{"a": [1], "a": [2]}', ["a"], 3)).toBe('{"a": [1], "a": [2, 3]}')
})
