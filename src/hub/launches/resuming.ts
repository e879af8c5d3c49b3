import { memberRestarted, memberStarted } from "../../contract/events/launches.js"
import type { Resumption } from "../../contract/operations/launches.js"
import { newWakeText } from "../../contract/wording/wake.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { acknowledge } from "../mail/leases.js"
import { loadMessages } from "../mail/messages.js"
import { findPending } from "../mail/queue.js"
import { hasWakeMail } from "../mail/take.js"
import { withdrawMessage } from "../mail/withdraw.js"
import { askToGoOn } from "../stalls/recovery.js"
import { isWaiting, loadWorkloads } from "../stalls/workloads.js"
import type { WriteContext } from "../team/context.js"
import { SYSTEM_MEMBER } from "../team/teammate.js"
import { updateTurns } from "../turns/record.js"
import { BACK_WITHIN, updateExit } from "./endings.js"
import { closedSessions, type Launched, updateLaunch } from "./records.js"

/** Records that the member's program is about to start again, and says in which conversation. */
export async function recordRestart(change: WriteContext, id: number): Promise<Resumption> {
  const { tx, roster, settings, lastSeen } = change
  const member = roster.get(id) as Launched
  const { launch } = member.turns
  const { client } = launch.program
  const used = (await closedSessions(change, id, launch.since)).filter((session) => session.hasHadTurn)
  const last = used.find((session) => session.client === client && session.nativeId)
  const mayResume = client && ADAPTERS[client].resumeArgs && launch.resuming !== "failed"
  const conversation = (mayResume && last?.nativeId) || null
  const isFirstStart = used.length === 0 && (!launch.prompt || Boolean(await findPending(tx, id, launch.prompt.id)))

  // A first turn that was cut short has its prompt queued again, but the conversation holds it already.
  if (conversation && launch.prompt) await acknowledge(change, member, [launch.prompt.id])
  if (launch.notice !== null) await withdrawIfUnread(change, id, launch.notice)
  const why = explainRestart(member, used.length > 0 && !conversation)
  const notice = (await hasToGoOn(change, member)) ? await askToGoOn(change, member, why) : null

  tx.emit(memberRestarted, {}, { member: member.name, memberId: id, resumed: conversation !== null })
  const resuming = conversation ? "tried" : "no"
  await updateLaunch(change, id, {
    state: "running",
    startedAfter: tx.head.seq,
    resuming,
    notice,
    wasSignalled: false,
    ending: undefined,
  })
  const note = "was started again, but isn't back yet"
  await updateExit(change, id, { wasQuit: false, expectedBy: tx.now + BACK_WITHIN, note })
  if (!client) {
    // A command opens no window, so it is back as soon as it runs.
    await updateTurns(change, id, { exit: null })
    lastSeen.record(id, tx.now)
  }

  const isWoken = (member.declared?.wake ?? settings.wake) && (await hasWakeMail(change, member))
  return { isFirstStart, conversation, prompt: isWoken ? newWakeText() : null }
}

/** As `recordRestart`, for a program that has never run. */
export async function recordFirstStart(change: WriteContext, id: number): Promise<Resumption> {
  const { tx, roster } = change
  tx.emit(memberStarted, {}, { member: roster.get(id).name, memberId: id })
  await updateLaunch(change, id, { state: "running", since: tx.head.seq, startedAfter: tx.head.seq, isNew: false })
  return { isFirstStart: true, conversation: null, prompt: null }
}

async function withdrawIfUnread(change: WriteContext, member: number, seq: number): Promise<void> {
  const [notice] = await loadMessages(change.tx, [seq])
  if (notice && (await findPending(change.tx, member, notice.id))) await withdrawMessage(change, notice, SYSTEM_MEMBER)
}

/** An agent that was waiting for a teammate, or had nothing in hand, needs no turn. */
async function hasToGoOn(change: WriteContext, { id, turns }: Launched): Promise<boolean> {
  if (turns.latest?.ending?.outcome === "gone") return true
  const work = (await loadWorkloads(change))(id)
  const hasBegunWork = work.active.length > 0 || work.owed.some(({ isRead }) => isRead)
  return hasBegunWork && !isWaiting(work)
}

function explainRestart({ turns: { launch } }: Launched, isConversationLost: boolean): string {
  if (!isConversationLost) return "You were ended, and have been started again."
  const first = launch.prompt ? ` msg_history has your first message, ${launch.prompt.id}.` : ""
  return `You were ended, and your conversation could not be resumed.${first}`
}
