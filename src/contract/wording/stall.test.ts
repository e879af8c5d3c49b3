import { expect, test } from "vitest"
import { describeStall } from "./stall.js"

test("a stall is a sentence, with no full stop after a quoted one", () => {
  const describe = (detail: string) => describeStall("ada", { detail, until: null }, 0)
  expect(describe('asks to use Bash: "ls"')).toBe('ada asks to use Bash: "ls".')
  expect(describe('has stopped. Its last words: "Which one?"')).toBe('ada has stopped. Its last words: "Which one?"')
})
