import { KINDS } from "../../contract/kinds.js"
import { EarshotError } from "../../core/errors.js"
import { isBareAcknowledgement } from "../mail/acknowledgements.js"
import { answersRequest } from "../mail/answers.js"
import { openRequests, pendingResponders } from "../mail/deadlines.js"
import { deliveriesOf, selectLatestBetween } from "../mail/deliveries.js"
import type { Draft, Recipient, Stage } from "../mail/draft.js"
import { contentOf, loadMessage } from "../mail/messages.js"
import type { Context } from "../team/context.js"
import { listTasks, unfinishedTasks } from "./tasks.js"

/** Enforces the Reporting and Assignment Rules, which models don't reliably follow. The Nudge Rule is in nudges.ts. */
export const applyDiscipline: Stage = async (draft, context) => {
  const isExempt =
    draft.via === "hub" ||
    draft.chosenMode !== undefined ||
    draft.priority === "urgent" ||
    draft.needsAnswer ||
    draft.replaces !== null
  if (isExempt || context.settings.discipline === "off") return
  await applyReportingRule(draft, context)
  await applyAssignmentRule(draft, context)
}

function wouldBeWoken({ recipients }: Draft): Recipient[] {
  return [...recipients.values()].filter(({ mode, isWokenByRule }) => mode === "wake" && !isWokenByRule)
}

async function applyReportingRule(draft: Draft, context: Context): Promise<void> {
  const { sender, kind, content, original } = draft
  const { subject, text, data, ref, choice } = content
  if (sender.human || KINDS[kind].neverBare || subject !== null || data !== null || ref !== null || choice) return
  const names = [sender.name, ...[...draft.recipients.values()].slice(0, 20).map(({ member }) => member.name)]
  // The text is checked before any query, since that rules out nearly every message.
  if (!isBareAcknowledgement(text, { couldAnswer: false, names })) return
  const wasAsked =
    original && (original.message.request_state !== null || contentOf(original.message).text.includes("?"))
  const couldAnswer =
    Boolean(wasAsked) || (await hasRequestToAnswer(context, draft)) || (await followsAQuestion(context, draft))
  if (couldAnswer && !isBareAcknowledgement(text, { couldAnswer, names })) return

  const woken = wouldBeWoken(draft)
  if (woken.length === 0 && !answersRequest(draft)) return
  for (const recipient of woken) recipient.mode = "quiet"
  content.acknowledgement = true
  draft.notes.push("Reporting Rule: a bare acknowledgement is delivered quietly.")
}

async function hasRequestToAnswer(context: Context, { sender, recipients }: Draft): Promise<boolean> {
  for (const { message, asker } of await openRequests(context.tx)) {
    if (!recipients.has(asker)) continue
    const responders = pendingResponders(context, await deliveriesOf(context.tx, message))
    if (responders.some(({ id }) => id === sender.id)) return true
  }
  return false
}

/** Agents often ask in a plain message, and answer without `replyTo`. */
async function followsAQuestion({ tx }: Context, { sender, recipients }: Draft): Promise<boolean> {
  for (const asker of recipients.keys()) {
    const latest = await tx.first(selectLatestBetween, { sender: asker, recipient: sender.id })
    if (latest && contentOf(await loadMessage(tx, latest.message)).text.includes("?")) return true
  }
  return false
}

async function applyAssignmentRule(draft: Draft, { tx, settings }: Context): Promise<void> {
  if (answersRequest(draft)) return
  const fresh = (await unfinishedTasks(tx)).filter(({ state, assignment, readySince }) => {
    if (state !== "open" || assignment?.by !== draft.sender.id) return false
    return tx.now - Math.max(assignment.at, readySince ?? 0) < settings.timing.nudge
  })
  for (const recipient of fresh.length > 0 ? wouldBeWoken(draft) : []) {
    const { id, name } = recipient.member
    const theirs = fresh.filter(({ owner }) => owner === id && owner !== draft.sender.id)
    if (theirs.length === 0) continue
    const tasks = listTasks(theirs, 3)
    // Only a message that names the owner is refused: the other members of a group should still get theirs.
    if (settings.discipline === "strict" && draft.audience.includes(id)) {
      throw new EarshotError(
        "denied",
        `Assignment Rule: assigning ${tasks} is the signal to ${name}, and this team refuses a message on top of it.`,
        "Put it in the task's text or a progress note. A request or an urgent message still goes through.",
      )
    }
    recipient.mode = "quiet"
    draft.notes.push(`Assignment Rule: assigning ${tasks} is the signal to ${name}, so this is delivered quietly.`)
  }
}
