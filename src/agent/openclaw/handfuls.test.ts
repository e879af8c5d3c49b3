import { expect, test } from "vitest"
import { handfulsOf } from "./handfuls.js"

// A capital is a wake message.
test.each([
  ["aBcDe", false, ["B:a", "D:ce"]],
  ["ABc", true, ["A:", "B:c"]],
  ["abc", false, []],
  ["abc", true, ["c:ab"]],
  ["", false, []],
])("the page %j, with more: %s, makes the turns %j", (page, hasMore, turns) => {
  const handfuls = handfulsOf([...page], (letter) => letter < "a", hasMore)
  expect(handfuls.map(({ message, quiet }) => `${message}:${quiet.join("")}`)).toEqual(turns)
})
