import { expect, test } from "vitest"
import { parseDialogAnswer } from "./parse-dialog-answer.js"

function answers(questions: string[][], text: string, choices: string[] = []) {
  const question = (labels: string[]) => {
    return { text: "Which?", options: labels.map((label) => ({ label })), allowsSeveral: true, allowsText: true }
  }
  return parseDialogAnswer({ kind: "question", questions: questions.map(question) }, text, choices).answers
}

test("typed text is the option that it spells, and a number is never a position", () => {
  expect(
    answers(
      [
        ["4", "8", "12"],
        ["Red", "Blue"],
        ["a", "A"],
      ],
      "2\nblue\nA",
    ),
  ).toEqual([["2"], ["Blue"], ["A"]])
  expect(() => answers([["Ab", "aB"]], "ab")).toThrow('could mean "Ab" or "aB"')
})

test("choices go to the one question, or one to each, and must be its options", () => {
  expect(answers([["4", "8", "12"]], "", ["4", "12"])).toEqual([["4", "12"]])
  expect(
    answers(
      [
        ["4", "8"],
        ["Red", "Blue"],
      ],
      "",
      ["8", "Red"],
    ),
  ).toEqual([["8"], ["Red"]])
  expect(() => answers([["4", "8"]], "", ["2"])).toThrow('has no option "2"')
})

test("what a dialog could not pass on is refused, and not dropped", () => {
  expect(() => answers([["4", "8"]], "for now", ["4"])).toThrow("takes no note")
  const permission = { kind: "permission", tool: "Bash", input: [], isCut: false } as const
  expect(() => parseDialogAnswer({ ...permission, input: [] }, "yes", ["no"])).toThrow("has no options")
})
