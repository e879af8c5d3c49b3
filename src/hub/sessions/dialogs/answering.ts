import type { DialogAnswer, DialogRequest, Question } from "../../../contract/dialog.js"
import { dialogAnswered } from "../../../contract/events/dialogs.js"
import type { ParsedInputOf, Via } from "../../../contract/operation.js"
import type { dialogOperations } from "../../../contract/operations/dialogs.js"
import { TOO_LONG_TO_ALLOW } from "../../../contract/wording/dialog.js"
import { isoTime } from "../../../core/clock.js"
import { EarshotError } from "../../../core/errors.js"
import { counted, listed, quoted } from "../../../core/text.js"
import type { Call, Handlers } from "../../team/context.js"
import { areDialogsRemote, openDialogsOf } from "../../team/held-dialogs.js"
import { isAlive } from "../../team/sessions.js"
import { findHeldDialog, resumeWork } from "./holding.js"

type AnswerInput = ParsedInputOf<typeof dialogOperations.answerDialog>

/** Any local program counts as the human. Only the command says who started it: see team/agent-processes.ts. */
const LOCAL_VIAS: readonly Via[] = ["terminal", "script"]

export const answeringHandlers = {
  dialog: {
    async run(call, { id }) {
      const { session, dialog } = await requireOpenDialog(call, id)
      const { folder, request, since } = dialog
      const member = call.roster.get(session.member).name
      return { id, member, client: session.client, folder, since: isoTime(since), request }
    },
  },

  answerDialog: {
    async run(call, input) {
      const { tx, roster, sessions, speaker, via } = call
      const { id, decision } = input
      const { session, dialog } = await requireOpenDialog(call, id)
      const answer = checkedAnswer(dialog.request, input, speaker.name)
      const heldDialogs = session.heldDialogs?.map((one) => (one === dialog ? { ...one, answer } : one))
      const member = roster.get(session.member).name
      tx.emit(dialogAnswered, { actor: speaker }, { dialog: id, member, decision, via })
      tx.toNotify.add(session.member)
      await resumeWork(call, await sessions.update(tx, session, { heldDialogs }))
      return { id, member, decision }
    },
  },
} satisfies Partial<Handlers<typeof dialogOperations>>

async function requireOpenDialog(call: Call, id: string) {
  if (call.via === "mcp" || (call.isLocal && !LOCAL_VIAS.includes(call.via))) {
    const hint = "Use the page, earshot reply, or a human's token."
    throw new EarshotError("forbidden", "a program that only runs on the hub's machine may not answer dialogs.", hint)
  }
  if (!(await areDialogsRemote(call))) {
    const hint = "To answer them here, put dialogs: remote in earshot.yaml, and run earshot trust."
    throw new EarshotError("forbidden", "this team's dialogs are answered only in their windows.", hint)
  }
  const found = findHeldDialog(call, id)
  if (found?.dialog.answer) throw new EarshotError("conflict", `${found.dialog.answer.by} has answered that already.`)
  if (found && isAlive(found.session, call.tx.now) && openDialogsOf(found.session).includes(found.dialog)) return found
  throw new EarshotError(
    "not_found",
    `the dialog ${quoted(id)} is not open here.`,
    "It has been answered or closed, or has gone back to its window.",
  )
}

function checkedAnswer(
  request: DialogRequest,
  { decision, reason, answers = [] }: AnswerInput,
  by: string,
): DialogAnswer {
  if (request.kind === "question") {
    const { questions } = request
    if (decision !== "answer" || answers.length !== questions.length)
      throw invalid(`this dialog asks ${counted(questions.length, "question")}, and needs an answer to each.`)
    return { decision, by, answers: questions.map((one, index) => checkedChoices(one, answers[index] ?? [])) }
  }
  if (decision === "answer") throw invalid("this dialog asks for permission, so the decision is allow or deny.")
  if (decision === "deny") return { decision, by, reason: reason?.trim() || undefined }
  if (request.isCut) throw new EarshotError("forbidden", "this is too long to be allowed here.", TOO_LONG_TO_ALLOW)
  if (reason?.trim()) throw invalid("only a denial can have a reason: the agent would not be told it.")
  return { decision, by }
}

function checkedChoices({ text, options, allowsSeveral, allowsText }: Question, given: string[]): string[] {
  const chosen = [...new Set(given.filter((one) => one.trim()))]
  const labels = options.map(({ label }) => label)
  if (chosen.length === 0) throw invalid(`the question ${quoted(text)} has no answer.`)
  if (chosen.length > 1 && !allowsSeveral) throw invalid(`the question ${quoted(text)} takes only one answer.`)
  if (!allowsText && chosen.some((one) => !labels.includes(one)))
    throw invalid(`the question ${quoted(text)} takes only ${listed(labels.map(quoted), "or", 20)}.`)
  return chosen
}

function invalid(message: string): EarshotError {
  return new EarshotError("invalid_input", message)
}
