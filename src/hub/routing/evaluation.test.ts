import { expect, test } from "vitest"
import { evaluate } from "./evaluation.js"

const ROOM = {
  agents: [
    { name: "Ann", profile: "Bakes the bread." },
    { name: "bo", profile: "Mends bicycles." },
  ],
}
const ask = (text, answerer) => ({ from: "user", text, answerer })
const log = (...rows) => rows.map((row) => (typeof row === "string" ? row : JSON.stringify(row))).join("\n")
const run = (...rows) => evaluate(log(...rows), "chat.jsonl")

test("each line is predicted before its answer is learned", () => {
  const result = run(ROOM, ask("any bread?", "Ann"), ask("hello"), ask("water the roses", "bo"), ask("roses", "bo"))
  expect(result).toEqual({
    rows: 3,
    accuracy: 2 / 3,
    lastHalf: 1 / 2,
    first100: 2 / 3,
    predictions: ["Ann", "Ann", "bo"],
  })
})

test("a new room starts with an empty digest", () => {
  expect(run(ROOM, ask("roses", "bo"), ROOM, ask("roses", "bo")).predictions).toEqual(["Ann", "Ann"])
})

test("unlabelled lines are conversation, and an author never answers itself", () => {
  const room = { agents: ["ann", "bo", "cy"] }
  const rows = [
    { from: "cy", text: "ann: try a restart" },
    { from: "ann", text: "how?", answerer: "cy" },
  ]
  expect(run(room, ...rows).predictions).toEqual(["cy"])
})

test("a byte-order mark, CRLF, blank lines and letter case change nothing", () => {
  const untidy = `\ufeff${log(ROOM, "", "  ", { From: "USER", Text: "my bicycle", Answerer: " @BO" }, "")}`
  expect(evaluate(untidy.replaceAll("\n", "\r\n"), "chat.jsonl")).toEqual(run(ROOM, ask("my bicycle", "bo")))
})

test.for([
  [[], "chat.jsonl is empty."],
  [[ROOM, ask("hi")], "chat.jsonl has no labelled message"],
  [[ask("hi", "bo")], "chat.jsonl, line 1: a message comes before any room."],
  [[ROOM, "", '{"from":'], "chat.jsonl, line 3: this is not valid JSON"],
  [[ROOM, "[]"], "line 2: this is not a JSON object."],
  [[{ agents: [] }], '"agents" must list at least one agent.'],
  [[{ agents: [{ profile: "x" }] }], 'agent 1 has no "name".'],
  [[{ agents: [{ name: "bo", profile: 1 }] }], 'the profile of "bo" is not text.'],
  [[{ agents: ["bo", "BO"] }], 'two agents are called "BO".'],
  [[ROOM, { text: "hi" }], '"from" must be a name.'],
  [[ROOM, ask(7, "bo")], '"text" must be text'],
  [[ROOM, ask("hi", ["bo"])], '"answerer" must be one name.'],
  [[ROOM, ask("hi", "Anne")], '"Anne" is not one of this room\'s agents. Did you mean Ann?'],
  [
    [ROOM, { from: "user", text: "hi", answerrer: "bo" }],
    '"answerrer" is not a field of a message. Did you mean answerer?',
  ],
  [[ROOM, { from: "bo", text: "hi", answerer: "bo" }], '"bo" answers their own message.'],
])("a bad log is refused with the cause and a fix: %#", ([rows, message]) => {
  expect(() => run(...rows)).toThrow(message)
  expect(() => run(...rows)).toThrow(expect.objectContaining({ code: "invalid_input", hint: expect.any(String) }))
})
