import fc from "fast-check"
import { expect, test } from "vitest"
import { powerShellCommand } from "../shell.js"
import { windowsHookLine } from "./hook-line.js"
import { splitCommandLine } from "./windows.js"

// What needs Windows itself is tested in test/windows.

// The examples of Microsoft's "Parsing C command-line arguments".
test.for([
  ['"a b c" d e', ["a b c", "d", "e"]],
  [String.raw`"ab\"c" "\\" d`, ['ab"c', "\\", "d"]],
  [String.raw`a\\\b d"e f"g h`, [String.raw`a\\\b`, "de fg", "h"]],
  [String.raw`a\\\"b c d`, [String.raw`a\"b`, "c", "d"]],
  [String.raw`a\\\\"b c" d e`, [String.raw`a\\b c`, "d", "e"]],
  ['a"b"" c d', ['ab" c d']],
])("a command line is split as a C program splits it: %s", ([line, words]) => {
  expect(splitCommandLine(String.raw`"C:\Program Files\x.exe"  ${line}`)).toEqual([
    String.raw`C:\Program Files\x.exe`,
    ...words,
  ])
})

test("any arguments come back from the line that Node makes of them", () => {
  const quote = (word: string) => `"${word.replace(/(\\*)("|$)/g, (_, run, end) => run + run + (end && '\\"'))}"`
  const word = fc.string({ unit: fc.constantFrom(..."a \t\\\"'\né") })
  fc.assert(
    fc.property(fc.array(word), (words) => {
      expect(splitCommandLine(["x", ...words.map(quote)].join(" "))).toEqual(["x", ...words])
    }),
  )
})

const NODE = String.raw`C:\Program Files\nodejs\node.exe`
const shorten = (path: string) => path.replace("Program Files", "PROGRA~1")

test("a hook's program is never in quotes, and its script is if it must be", () => {
  expect(windowsHookLine([NODE, String.raw`C:\Users\Zoë O'Neil\earshot.cjs`, "hook", "codex"], shorten)).toBe(
    `C:/PROGRA~1/nodejs/node.exe "C:/Users/Zoë O'Neil/earshot.cjs" hook codex`,
  )
})

test("a path that a shell would expand is refused, unless it has a short name", () => {
  const words = [NODE, String.raw`D:\$work\earshot.cjs`]
  expect(() => windowsHookLine(words, shorten)).toThrow(String.raw`no hook can name D:\$work\earshot.cjs`)
  expect(windowsHookLine(words, (path) => shorten(path).replace("$work", "WORK~1"))).toContain("D:/WORK~1/earshot.cjs")
})

test("a command for a person to paste into PowerShell keeps its words as text", () => {
  expect(powerShellCommand(["git", "-C", String.raw`C:\it's $here`, "show", "a..b", "@x"])).toBe(
    String.raw`git -C 'C:\it''s $here' show a..b '@x'`,
  )
  expect(powerShellCommand([NODE, "-v"])).toBe(`& '${NODE}' -v`)
})
