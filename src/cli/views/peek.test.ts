import { expect, test } from "vitest"
import { viewPeek } from "./peek.js"

const UNKNOWN = { name: "ada", state: "idle", stall: null, tasks: [], lastText: null, recent: null, screen: null }

test("what isn't known is said to be so", () => {
  expect(viewPeek(UNKNOWN)).toBe("ada is idle.\n\nNothing is known of what it says or runs.")
})

test("a dialog comes first, and whatever a terminal would obey is spelled out", () => {
  const text = "rm\u001b[2J"
  const since = new Date().toISOString()
  const shown = viewPeek({
    ...UNKNOWN,
    stall: { cause: "dialog", since, until: null, detail: `asks: "${text}"`, command: "earshot peek ada" },
    lastText: text,
    recent: [{ tool: text, text, at: null, state: "running" }],
    screen: `${text}\n\n\n\n${"─".repeat(160)}\n\n`,
  })
  const spelled = "rm\\u001b[2J"
  expect(shown.split("\n")).toEqual([
    expect.stringMatching(/^ada {2}waiting for you {2}since /),
    `ada asks: "${spelled}".`,
    "Answer it in its own window.",
    ...["", "Last words", `│ ${spelled}`],
    ...["", "Latest tool calls", `running  ${spelled}  ${spelled}`],
    ...["", "Screen", `│ ${spelled}`, "│", `│ ${"─".repeat(40)}`],
  ])
})
