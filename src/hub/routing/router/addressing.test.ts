import { expect, test } from "vitest"
import { findAddressees } from "./addressing.js"

const NAMES = ["tess", "bo", "build", "work", "Žofia", "мира", "小明", "qa-2", "straße"]
const members = NAMES.map((name, id) => ({ id, name }))
const namesIn = (text) => findAddressees(text, members).ids.map((id) => NAMES[id])

test.for([
  ["@tess is it green?", ["tess"]],
  ["Is it green, @TESS?", ["tess"]],
  ["Is it green @tess.", ["tess"]],
  ["Tess, is it green?", ["tess"]],
  ["tess: is it green?", ["tess"]],
  ["**Tess**, is it green?", ["tess"]],
  ["Tess - is it green?", ["tess"]],
  ["tess can you look?", ["tess"]],
  ["Tess?", ["tess"]],
  ["Hey Tess, is it green?", ["tess"]],
  ["hi tess", ["tess"]],
  ["Is it green, Tess?", ["tess"]],
  ["It is red. Tess, why?", ["tess"]],
  ["No idea, could we ask tess?", ["tess"]],
  ["It is red... ask tess?", ["tess"]],
  ["Why is it red — ask tess?", ["tess"]],
  ["can we just ask tess?", ["tess"]],
  ["Ask Tess about the fixtures", ["tess"]],
  ["Can Tess take this one?", ["tess"]],
  ["Tess and Bo, please pair on this", ["tess", "bo"]],
  ["Tess, Bo: please pair on this", ["tess", "bo"]],
  ["Tess, Bo and Žofia, please look", ["tess", "bo", "Žofia"]],
  ["@tess @bo look", ["tess", "bo"]],
  ["@tess and bo, look", ["tess", "bo"]],
  ["Tess, build is broken", ["tess"]],
  ["Tess, build and push it", ["tess"]],
  ["@tess build it", ["tess"]],
  ["Tess, Bo said it is red", ["tess"]],
  ["Thanks Tess. Bo, your turn", ["tess", "bo"]],
  ["Thanks Tess, Bo can you go on?", ["tess", "bo"]],
  ["@build why?", ["build"]],
  ["Build, can you look?", ["build"]],
  ["ŽOFIA, look", ["Žofia"]],
  ["Z\u030cofia, look", ["Žofia"]],
  ["Мира, посмотри", ["мира"]],
  ["小明，请看一下", ["小明"]],
  ["@小明请看一下", ["小明"]],
  ["QA-2: look", ["qa-2"]],
  ["STRASSE, look", ["straße"]],
])("%j addresses %j", ([text, names]) => {
  expect(namesIn(text)).toEqual(names)
})

test.for([
  "Tess said it is green",
  "Is Tess's patch in?",
  "Is @tess's patch in?",
  "I agree with Tess.",
  "I asked tess yesterday",
  "I'll ask tess about it",
  "Don't ask tess",
  "Did you ask tess?",
  "Tess and Bo fixed it",
  "Tess, Bo and I agreed on it",
  "Tess, who wrote it, is away",
  "Thanks to Tess it is green",
  "why does the build fail?",
  "build the image",
  "build is broken",
  "hey build is broken",
  "does this work?",
  "Good work!",
  "lint, test, build.",
  "work out why",
  "mail bob@tess.example",
  "install @tess/tools",
  "see src/build: it is empty",
  "run `echo @tess`",
  "```\ntess: 1\n```",
  "> Tess, look\nWho wrote that?",
  'It printed "Tess, look"',
  "@tessa look",
  "Everyone is blocked",
  "It fails for everyone.",
  "All tests pass",
  "Are you all right?",
  "can I ask you all kinds of things?",
  "What do you both think?",
])("%j addresses nobody", (text) => {
  expect(findAddressees(text, members)).toEqual({ ids: [], isEveryone: false })
})

test.for([
  "Everyone, stop",
  "everyone please rebase",
  "@all rebase",
  "Hi everyone!",
  "Can everyone rebase?",
  "What do you all think?",
  "What does everyone think?",
  "Please rebase, everybody.",
  "I need a line from each of you",
])("%j addresses everyone", (text) => {
  expect(findAddressees(text, members)).toEqual({ ids: members.map(({ id }) => id), isEveryone: true })
})

test("'you both' addresses everyone if there are two members", () => {
  expect(findAddressees("What do you both think?", members.slice(0, 2))).toEqual({ ids: [0, 1], isEveryone: true })
})

test("a name outweighs a greeting to all, but not @all", () => {
  expect(namesIn("Hi everyone. Tess, is it green?")).toEqual(["tess"])
  expect(findAddressees("@all stop. @tess why?", members).isEveryone).toBe(true)
})

test("a name in the middle of a long post is found", () => {
  const filler = "Some more words. ".repeat(1000)
  expect(namesIn(`${filler}@tess look. ${filler}`)).toEqual(["tess"])
})
