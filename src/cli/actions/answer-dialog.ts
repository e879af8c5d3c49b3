import { EXIT, type Invocation } from "../helpers/invocation.js"
import { confirm, printStderr } from "../helpers/terminal.js"
import { viewDialog } from "../views/dialog.js"
import { parseDialogAnswer } from "./parse-dialog-answer.js"

const DONE = { allow: "Allowed once", deny: "Denied", answer: "Answered" }

/** `earshot reply`, for a dialog. At a terminal, the whole of what would run is shown before it is allowed. */
export async function answerDialog(
  cli: Invocation,
  id: string,
  text: string | undefined,
  choices: string[],
): Promise<number> {
  const dialog = await cli.call("dialog", { id })
  const answer = parseDialogAnswer(dialog.request, text?.trim() ?? "", choices)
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
