import type { DialogRequest } from "../../contract/dialog.js"
import type { Input } from "../../contract/operations.js"
import { EarshotError } from "../../core/errors.js"
import { EXIT, type Invocation } from "../helpers/invocation.js"
import { confirm, printStderr } from "../helpers/terminal.js"
import { viewDialog } from "../views/dialog.js"

const DONE = { allow: "Allowed once", deny: "Denied", answer: "Answered" }

/** `earshot reply`, for a dialog. At a terminal, the whole of what would run is shown before it is allowed. */
export async function answerDialog(cli: Invocation, id: string, text = ""): Promise<number> {
  const dialog = await cli.call("dialog", { id })
  const answer = parseAnswer(dialog.request, text.trim())
  if (answer.decision === "allow" && !cli.json && !(await confirm(`${viewDialog(dialog)}\nAllow this once?`))) {
    printStderr("Nothing was allowed, and the dialog is still open.")
    return EXIT.failed
  }
  await cli.callAndShow(
    "answerDialog",
    { id, ...answer },
    ({ decision, member }) => `${DONE[decision]}, for ${member}.`,
  )
  return EXIT.done
}

function parseAnswer(request: DialogRequest, text: string): Omit<Input<"answerDialog">, "id"> {
  if (request.kind === "question") {
    const answers = request.questions.length > 1 ? text.split("\n") : [text]
    return { decision: "answer", answers: answers.map((one) => [one.trim()]) }
  }
  if (/^(yes|allow)\.?$/i.test(text)) return { decision: "allow" }
  const denial = /^(?:no|deny)(?:$|[\s,.:;!]+(.*))/is.exec(text)
  if (denial) return { decision: "deny", reason: denial[1] }
  throw new EarshotError(
    "usage",
    "a permission is answered with yes, or with no and a reason.",
    'As in "no, use the staging database".',
  )
}
