import type { Priority } from "../../../contract/kinds.js"
import type { Output } from "../../../contract/operations.js"
import { noStandInNotes } from "../../character/stand-ins.js"
import type { Call } from "../../team/context.js"
import { absenceNotes } from "../notify.js"
import { describeKept, describeRedirect, standInForTask } from "../resting-owners.js"
import { formatTaskId, isSubmitted, requireTask, type StoredTask } from "../tasks.js"

/** What an assignment would do, by the rules that it would follow. */
export async function foreseeRecipient(
  call: Call,
  { owner, id, priority }: { owner: string; id?: number; priority?: Priority },
): Promise<Output<"taskRecipient">> {
  const intended = call.roster.requireActive(owner)
  const task = id === undefined ? undefined : await requireTask(call.tx, id)
  if (task?.owner === intended.id) return { recipient: intended.name, notes: [] }
  const wanted = { reviews: null, ...task, priority: priority ?? task?.priority ?? "normal" }
  const standIn = await standInForTask(call, wanted, intended, call.speaker)
  if (task && standIn?.id === task.owner)
    return { recipient: standIn.name, notes: [describeKept(call, intended, task)] }
  const recipient = standIn ?? intended
  return {
    recipient: recipient.name,
    notes: [
      ...(standIn ? [describeRedirect(call, intended, standIn)] : noStandInNotes(call, intended)),
      ...absenceNotes(call, recipient),
      ...(task ? lossNotes(call, task) : []),
    ],
  }
}

function lossNotes({ roster }: Call, task: StoredTask): string[] {
  const blocked = task.block ? [`${formatTaskId(task)} stays blocked until someone unblocks it.`] : []
  if (task.owner === null || task.claimedAt === null) return blocked
  const { name } = roster.get(task.owner)
  const loss = isSubmitted(task)
    ? `${name} has finished it, and that work won't be checked.`
    : `${name} has claimed it, and loses the claim and the files reserved for it.`
  return [loss, ...blocked]
}
