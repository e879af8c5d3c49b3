import { resolve } from "node:path"
import { stallCheckDue } from "../../contract/events/stalls.js"
import type { HookResult, Signal } from "../../contract/signal.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { bringAgain } from "../mail/bring-again.js"
import { findMessage } from "../mail/messages.js"
import { hasWakeMail } from "../mail/take.js"
import { reminderAtStop } from "../stalls/recovery.js"
import type { WriteCall } from "../team/context.js"
import { conversationOf, type Session } from "../team/sessions.js"
import { clearClientFailure } from "../turns/client-failures.js"
import { recordTurnStart, updateLatestTurn } from "../turns/record.js"
import { reservationWarning } from "../work/reservations.js"
import { noteExpectations } from "./expectations.js"
import {
  deliverFirstMessage,
  deliverMail,
  type Hook,
  type HookOutput,
  type HookSignal,
  introduction,
  NOTHING,
} from "./hook-mail.js"
import { clearWake, closeSession, enterState, MOVED_ON, NEW_TURN, recordInterruption } from "./lifecycle.js"
import { toRetrying } from "./observations.js"
import { endTurn, failTurn, shortened } from "./turn-endings.js"
import { remindUnanswered } from "./unanswered.js"

// What each point of a turn means for its session, and what the agent is told there. With nothing new, that is nothing.

export const NOT_ON_THE_TEAM: HookResult = { member: null, text: "", ids: [], isStale: false }

export async function handleHookEvent(
  hookCall: WriteCall,
  session: Session,
  signal: HookSignal,
  reader: string,
): Promise<HookResult> {
  const call = { ...hookCall, speaker: hookCall.roster.get(session.member) }
  const { text, messages, isStale = false } = await HANDLERS[signal.event]({ call, session, signal, reader })
  return { member: call.speaker.name, text, ids: messages.map(({ id }) => id), isStale }
}

const HANDLERS: Record<Signal["event"], (hook: Hook) => Promise<HookOutput>> = {
  attach: async () => NOTHING,

  // No mail yet: the model sees this only with the next prompt, which may never come.
  async start({ call, session }) {
    await enterState(call, session, "idle", { isGreeted: true, openedAt: call.tx.now })
    call.tx.emit(stallCheckDue, {}, {})
    return { text: await introduction(call), messages: [] }
  },

  async compacted({ call, session }) {
    await call.sessions.update(call.tx, session, { isGreeted: true })
    return { text: await introduction(call), messages: [] }
  },

  async prompt(hook) {
    const { call, signal, reader } = hook
    const startedFor = signal.first && (await findMessage(call.tx, signal.first.id))
    const isStale = (signal.isWake && !(await hasWakeMail(call, call.speaker, reader))) || startedFor?.withdrawn
    if (signal.hasNoRoom && !isStale) return NOTHING
    const session = await clearWake(call, hook.session)
    const wasIdle = session.state === "idle"
    // Such a client runs this hook only between turns, so the last one was interrupted before a poll could see it.
    if (!wasIdle && ADAPTERS[session.client].forgetsInterruptedTurns) await recordInterruption(call, session)
    if (isStale) return { ...NOTHING, isStale: true }
    await recordTurnStart(call, session.member, signal.isWake ? "mail" : signal.isAutomatic ? "unknown" : "person")
    // Nobody is at the window of an agent that was started for a message.
    if (signal.first) await updateLatestTurn(call, session.member, { trigger: "mail", firstMessage: startedFor?.seq })
    const firstMessage = await deliverFirstMessage(hook)
    const output = await deliverMail({ ...hook, session }, { skipLowPriority: false })
    // If one request alone started the turn, its asker may be shown the agent's last words. See unanswered.ts.
    const [first, ...others] = output.messages.filter(({ requiresResponse }) => requiresResponse)
    const isSoleCause =
      signal.isWake && wasIdle && others.length === 0 && output.messages.every(({ from }) => from === first?.from)
    const messages = [...firstMessage.messages, ...output.messages]
    const turn = { ...NEW_TURN, cause: (isSoleCause && first?.id) || null, promptMail: messages.map(({ id }) => id) }
    await enterState(call, session, "working", { turn, isGreeted: true, delegations: 0 })
    const text = [firstMessage.text, output.text].filter(Boolean).join("\n")
    return { text, messages }
  },

  async tool(hook) {
    const { call, signal } = hook
    const session = await clearWake(call, hook.session)
    await clearClientFailure(call, session.member)
    const delegations = Math.max(0, session.delegations - (signal.endsDelegation ? 1 : 0))
    if (delegations > 0 || call.speaker.paused || signal.hasNoRoom) {
      await enterState(call, session, "working", { ...MOVED_ON, delegations })
      return NOTHING
    }
    const output = await deliverMail({ ...hook, session }, { skipLowPriority: true })
    const turn = { ...session.turn, cause: output.messages.length > 0 ? null : session.turn.cause }
    await enterState(call, session, "working", { ...MOVED_ON, delegations, turn, isGreeted: true })
    return output
  },

  delegate: ({ call, session }) =>
    withNoOutput(enterState(call, session, "working", { delegations: session.delegations + 1 })),
  async beforeEdit({ call, session, signal: { cwd = "", files = [] } }) {
    const paths = files.map((file) => resolve(cwd, file))
    return { text: (await reservationWarning(call, session.member, paths)) ?? "", messages: [] }
  },
  async dialog({ call, session, signal }) {
    await clearClientFailure(call, session.member)
    const dialog = signal.dialog && { ...signal.dialog, text: shortened(signal.dialog.text) ?? undefined }
    return withNoOutput(enterState(call, session, "waiting", { dialog: dialog ?? session.dialog }))
  },
  dialogClosed: ({ call, session }) =>
    withNoOutput(enterState(call, session, session.state === "waiting" ? "working" : session.state)),
  async retrying({ call, session, signal }) {
    // A subagent may retry while the window waits at a dialog.
    if (session.state !== "working") return NOTHING
    call.tx.emit(stallCheckDue, {}, {})
    return withNoOutput(call.sessions.update(call.tx, session, { retrying: toRetrying(session, signal, call.tx.now) }))
  },
  // An earlier failure stays on record, or an answer that always breaks off would be tried for ever.
  answering: ({ call, session }) => withNoOutput(call.sessions.update(call.tx, session, { retrying: null })),
  async halt({ call, session, signal }) {
    if (signal.error) return withNoOutput(failTurn(call, session, signal))
    // A headless run can't be continued, so it reports even a normal end this way, with its last text.
    return withNoOutput(endTurn(call, session, signal.lastText === undefined ? "interrupted" : "finished", signal))
  },

  async stop(hook) {
    const { call, session, signal, reader } = hook
    await clearClientFailure(call, session.member)
    const wasMailUnseen = await returnUnseenMail(hook)
    const finish = (changes?: Partial<Session>) => withNoOutput(endTurn(call, session, "finished", signal, changes))
    if (call.speaker.paused) return finish()
    const continuations = session.turn.continuations + 1
    // Past its limit a client ignores the hook, so mail would be confirmed and never seen. It gets a wake instead.
    const mayContinue = continuations <= (ADAPTERS[session.client].maxContinuations ?? Number.POSITIVE_INFINITY)
    if (wasMailUnseen || (await hasWakeMail(call, call.speaker, reader))) {
      if (!mayContinue) return finish()
      const reminders = await noteExpectations(call, session)
      await recordTurnStart(call, session.member, "mail")
      // A greeting may have been lost with that mail.
      const isGreeted = session.isGreeted && !wasMailUnseen
      const output = await deliverMail(
        { ...hook, session: { ...session, isGreeted } },
        { skipLowPriority: !wasMailUnseen },
      )
      const turn = { ...NEW_TURN, continuations }
      await enterState(call, session, "working", { ...MOVED_ON, turn, reminders, isGreeted: true })
      return output
    }
    const { reminder, reminders } = await remindUnanswered(call, session, { ...signal, mayContinue })
    const ofTasks = mayContinue && !signal.hasBackgroundJob && (await reminderAtStop(call, call.speaker))
    if (!reminder && !ofTasks) return finish({ reminders })
    const turn = { ...session.turn, continuations, lastText: shortened(signal.lastText) }
    await enterState(call, session, "working", { ...MOVED_ON, reminders, turn })
    if (ofTasks) await updateLatestTurn(call, session.member, { wasReminded: true })
    return { text: [reminder, ofTasks && `earshot: ${ofTasks}`].filter(Boolean).join("\n"), messages: [] }
  },

  async end({ call, session, signal }) {
    // A window's earlier conversation can end long after its next has begun.
    const isCurrent = !signal.nativeId || signal.nativeId === (conversationOf(session) ?? signal.nativeId)
    return isCurrent ? withNoOutput(closeSession(call, session, "ended", { wasQuit: signal.wasQuit })) : NOTHING
  },
}

/** Queues again the mail that came with a prompt which was then replaced. Returns whether there was any. */
async function returnUnseenMail({ call, session, signal }: Hook): Promise<boolean> {
  const [only, after] = [session.turn.promptMail, call.speaker.turns.latest?.after]
  // Once the turn has been continued, the client's latest prompt is another one.
  if (!signal.wasPromptReplaced || session.turn.continuations > 0 || !only?.length || after === undefined) return false
  await bringAgain(call, session.member, { after, wakes: true, only })
  return true
}

async function withNoOutput(work: Promise<unknown>): Promise<HookOutput> {
  await work
  return NOTHING
}
