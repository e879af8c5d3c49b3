import type { DialogRequest, Question } from "../../contract/dialog.js"
import type { Input } from "../../contract/operations.js"
import { optionsSpelled } from "../../contract/options.js"
import { EarshotError } from "../../core/errors.js"
import { listed, quoted } from "../../core/text.js"

/** Reads the text and the `--choice`s of `earshot reply` as the answer to a dialog. */
export function parseDialogAnswer(
  request: DialogRequest,
  text: string,
  choices: string[],
): Omit<Input<"answerDialog">, "id"> {
  if (request.kind === "question") {
    const { questions } = request
    if (choices.length > 0) return { decision: "answer", answers: chosenAnswers(questions, choices, text) }
    const lines = questions.length > 1 ? text.split("\n") : [text]
    return { decision: "answer", answers: lines.map((line, index) => [typedAnswer(questions[index], line.trim())]) }
  }
  if (choices.length > 0) throw new EarshotError("usage", "a permission has no options.", "Answer it with yes or no.")
  if (/^(yes|allow)\.?$/i.test(text)) return { decision: "allow" }
  const denial = /^(?:no|deny)(?:$|[\s,.:;!]+(.*))/is.exec(text)
  if (denial) return { decision: "deny", reason: denial[1] }
  throw new EarshotError(
    "usage",
    "a permission is answered with yes, or with no and a reason.",
    'As in "no, use the staging database".',
  )
}

function labelsOf(question: Question | undefined): string[] {
  return question?.options.map(({ label }) => label) ?? []
}

/** A dialog's options are shown without numbers, so a number is never taken for a position. */
function typedAnswer(question: Question | undefined, typed: string): string {
  const spelled = optionsSpelled(labelsOf(question), typed)
  if (spelled.length < 2) return spelled[0] ?? typed
  const why = `${quoted(typed)} could mean ${listed(spelled.map(quoted), "or")}.`
  throw new EarshotError("usage", why, "Spell the option exactly.")
}

/** One question gets all the choices. Several get one each, in order. */
function chosenAnswers(questions: readonly Question[], choices: string[], note: string): string[][] {
  if (note) throw new EarshotError("usage", "a dialog takes no note beside a choice.", "Give the choice, or words.")
  const answers = questions.length > 1 ? choices.map((choice) => [choice]) : [choices]
  for (const [index, question] of questions.entries()) {
    const labels = labelsOf(question)
    const unknown = answers[index]?.find((choice) => !labels.includes(choice))
    if (unknown === undefined) continue
    const hint = labels.length > 0 ? `Choose ${listed(labels.map(quoted), "or", labels.length)}.` : "Answer in words."
    throw new EarshotError("usage", `${quoted(question.text)} has no option ${quoted(unknown)}.`, hint)
  }
  return answers
}
