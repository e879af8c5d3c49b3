import { stripVTControlCharacters } from "node:util"
import { expect, test } from "vitest"
import { HOUR } from "../../core/duration.js"
import { viewUsage } from "./usage-table.js"

const line = (name, turns, input = null, cached = null, output = null) => ({ name, turns, input, cached, output })

test("the table has short numbers in line, and a total that says what it leaves out", () => {
  const members = [
    line("ada", 14, 182_400, 3_410_000, 41_200),
    line("bob", 9, 96_500, 1_200_000, 950),
    line("bot", null),
  ]
  const tasks = [{ ...line("t2", 8, 131_000, 2_630_000, 30_400), isPartial: true }]
  expect(stripVTControlCharacters(viewUsage({ members, tasks }, 2 * HOUR))).toBe(
    [
      "Spent in the last 2 h",
      "",
      "Agent  turns  input  cached  output   tokens",
      "ada       14   182k   3.41M   41.2k    3.63M",
      "bob        9  96.5k    1.2M     950     1.3M",
      "bot        ?      ?       ?       ?  unknown",
      "total     23   279k   4.61M   42.2k    4.93M+",
      "",
      "Task   turns  input  cached  output   tokens",
      "t2         8   131k   2.63M   30.4k    2.79M+",
      "",
      "No tokens were reported for bot.",
    ].join("\n"),
  )
  expect(viewUsage({ members: [], tasks: [] })).toBe("No agent has had a turn yet.")
})
