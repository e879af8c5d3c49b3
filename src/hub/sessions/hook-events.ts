import { resolve } from "node:path"
import { stallCheckDue } from "../../contract/events/stalls.js"
import type { Message } from "../../contract/message.js"
import type { HookResult, Signal } from "../../contract/signal.js"
import { moreMessages } from "../../contract/wording/backlog.js"
import { frameMessages } from "../../contract/wording/frame.js"
import { mailHeading } from "../../contract/wording/sender.js"
import { PAGE_SIZE } from "../../core/limits.js"
import { frameFirstMessage } from "../../shared/clients/first-message.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { takeVoiceUpdate } from "../character/voice-updates.js"
import { acknowledge, leaseMessages } from "../mail/leases.js"
import { findMessage } from "../mail/messages.js"
import { findPending } from "../mail/queue.js"
import { hasWakeMail, takeMail, viewPending } from "../mail/take.js"
import { reminderAtStop } from "../stalls/recovery.js"
import type { WriteCall } from "../team/context.js"
import { conversationOf, type Session } from "../team/sessions.js"
import { textLimitFor } from "../team/text-limits.js"
import { clearClientFailure } from "../turns/client-failures.js"
import { recordTurnStart, updateLatestTurn } from "../turns/record.js"
import { reservationWarning } from "../work/reservations.js"
import { noteExpectations } from "./expectations.js"
import { greetingFor } from "./greeting.js"
import { clearWake, closeSession, enterState, MOVED_ON, NEW_TURN } from "./lifecycle.js"
import { endTurn, errorKindOf, failTurn, shortened } from "./turn-endings.js"
import { remindUnanswered } from "./unanswered.js"

// What a hook adds to its agent's context at each point of a turn. With nothing new, it adds nothing.

/** A hook on another machine sends only a part of a signal. */
type HookSignal = Pick<Signal, "event"> & Partial<Signal>

/** A hook's call, with the session's member as the speaker. */
interface Hook {
  call: WriteCall
  session: Session
  signal: HookSignal
  reader: string
}

interface HookOutput {
  text: string
  messages: Message[]
  isStale?: boolean
}

const NOTHING: HookOutput = { text: "", messages: [] }

/** Room for the longest heading that a message can have. */
const MIN_BYTES_FOR_MAIL = 3500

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
    return { text: await introduction(call), messages: [] }
  },

  async compacted({ call, session }) {
    await call.sessions.update(call.tx, session, { isGreeted: true })
    return { text: await introduction(call), messages: [] }
  },

  async prompt(hook) {
    const { call, signal, reader } = hook
    const session = await clearWake(call, hook.session)
    const wasIdle = session.state === "idle"
    if (signal.isWake && !(await hasWakeMail(call, call.speaker, reader))) return { ...NOTHING, isStale: true }
    if (signal.first && (await findMessage(call.tx, signal.first.id))?.withdrawn) return { ...NOTHING, isStale: true }
    await recordTurnStart(call, session.member, signal.isWake ? "mail" : signal.isAutomatic ? "unknown" : "person")
    // Nobody is at the window of an agent that was started for a message.
    if (signal.first) await updateLatestTurn(call, session.member, { trigger: "mail" })
    const firstMessage = await deliverFirstMessage(hook)
    const output = await deliverMail({ ...hook, session }, { skipLowPriority: false })
    // If one request alone started the turn, its asker may be shown the agent's last words. See unanswered.ts.
    const [first, ...others] = output.messages.filter(({ requiresResponse }) => requiresResponse)
    const isSoleCause =
      signal.isWake && wasIdle && others.length === 0 && output.messages.every(({ from }) => from === first?.from)
    const turn = { ...NEW_TURN, cause: (isSoleCause && first?.id) || null }
    await enterState(call, session, "working", { turn, isGreeted: true, delegations: 0 })
    const text = [firstMessage.text, output.text].filter(Boolean).join("\n")
    return { text, messages: [...firstMessage.messages, ...output.messages] }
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
    const since = session.retrying?.since ?? call.tx.now
    const retrying = {
      kind: errorKindOf(signal),
      since,
      until: signal.resetsAt ?? null,
      text: shortened(signal.errorText),
    }
    call.tx.emit(stallCheckDue, {}, {})
    return withNoOutput(enterState(call, session, "working", { retrying }))
  },
  async answering({ call, session }) {
    await clearClientFailure(call, session.member)
    return withNoOutput(call.sessions.update(call.tx, session, { retrying: null }))
  },
  async halt({ call, session, signal }) {
    if (signal.error) return withNoOutput(failTurn(call, session, signal))
    // A headless run can't be continued, so it reports even a normal end this way, with its last text.
    return withNoOutput(endTurn(call, session, signal.lastText === undefined ? "interrupted" : "finished", signal))
  },

  async stop(hook) {
    const { call, session, signal, reader } = hook
    await clearClientFailure(call, session.member)
    const finish = (changes?: Partial<Session>) => withNoOutput(endTurn(call, session, "finished", signal, changes))
    if (call.speaker.paused) return finish()
    const continuations = session.turn.continuations + 1
    // Past its limit a client ignores the hook, so mail would be confirmed and never seen. It gets a wake instead.
    const mayContinue = continuations <= (ADAPTERS[session.client].maxContinuations ?? Number.POSITIVE_INFINITY)
    if (await hasWakeMail(call, call.speaker, reader)) {
      if (!mayContinue) return finish()
      const reminders = await noteExpectations(call, session)
      await recordTurnStart(call, session.member, "mail")
      const output = await deliverMail(hook, { skipLowPriority: true })
      const turn = { ...NEW_TURN, continuations }
      await enterState(call, session, "working", { ...MOVED_ON, turn, reminders, isGreeted: true })
      return output
    }
    const { reminder, reminders } = await remindUnanswered(call, session, { ...signal, mayContinue })
    const ofTasks = mayContinue && !signal.hasBackgroundJob && (await reminderAtStop(call, call.speaker))
    if (!reminder && !ofTasks) return finish({ reminders })
    if (ofTasks) await updateLatestTurn(call, session.member, { wasReminded: true })
    const turn = { ...session.turn, continuations, lastText: shortened(signal.lastText) }
    await enterState(call, session, "working", { ...MOVED_ON, reminders, turn })
    return { text: [reminder, ofTasks && `earshot: ${ofTasks}`].filter(Boolean).join("\n"), messages: [] }
  },

  async end({ call, session, signal }) {
    // A window's earlier conversation can end long after its next has begun.
    const isCurrent = !signal.nativeId || signal.nativeId === (conversationOf(session) ?? signal.nativeId)
    return isCurrent ? withNoOutput(closeSession(call, session, "ended", { wasQuit: signal.wasQuit })) : NOTHING
  },
}

/** The message that a client was started for. Unless the prompt or this hook brings it, it stays ordinary mail. */
async function deliverFirstMessage({ call, session, signal: { first }, reader }: Hook): Promise<HookOutput> {
  const { tx, speaker } = call
  const row = first && (await findPending(tx, speaker.id, first.id))
  if (!row) return NOTHING
  if (first.isIncluded) {
    await acknowledge(call, speaker, [row.id])
    return NOTHING
  }
  if (ADAPTERS[session.client].firstMessageVia !== "hook" || row.lease_until !== null) return NOTHING
  const messages = await viewPending(call, [row])
  const text = messages.map(frameFirstMessage).join("")
  if (!text) return NOTHING
  await leaseMessages(call, [row], reader)
  return { text, messages }
}

async function withNoOutput(work: Promise<unknown>): Promise<HookOutput> {
  await work
  return NOTHING
}

async function introduction(call: WriteCall): Promise<string> {
  return `${await greetingFor(call, call.speaker)}\n${await takeVoiceUpdate(call, call.speaker, { isNewContext: true })}`.trimEnd()
}

/** The greeting or a change of voice, if one is due, and as much mail as fits beside it. */
async function deliverMail(
  { call, session, reader }: Hook,
  { skipLowPriority }: { skipLowPriority: boolean },
): Promise<HookOutput> {
  const greeting = await (session.isGreeted
    ? takeVoiceUpdate(call, call.speaker, { isNewContext: false })
    : introduction(call))
  const textLimit = textLimitFor(call, call.speaker, greeting)
  if (textLimit.bytes !== undefined && textLimit.bytes < MIN_BYTES_FOR_MAIL) {
    const hasMail = await hasWakeMail(call, call.speaker, reader)
    return { text: hasMail ? `${greeting}\n(You have mail: call msg_read.)` : greeting, messages: [] }
  }
  const { messages, more } = await takeMail(call, { limit: PAGE_SIZE, reader, textLimit, skipLowPriority })
  const frameOptions = { budget: textLimit.characters, limit: textLimit, now: call.tx.now, place: call.place }
  const mail = messages.length > 0 && `${mailHeading(messages)}\n${frameMessages(messages, frameOptions)}`
  const rest = more && `(${moreMessages(more)}: call msg_read.)`
  return { text: [greeting, mail, rest].filter(Boolean).join("\n"), messages }
}
