import { TaskState } from "@a2a-js/sdk"
import { isInterim } from "../../../contract/kinds.js"
import type { Message } from "../../../contract/message.js"

// A task's state follows from its messages:
//
//   the request is open ───────────── SUBMITTED, and WORKING once it is delivered
//   it is answered ────────────────── COMPLETED, or REJECTED by a rejection
//   it is answered with a question ── INPUT_REQUIRED, and the reply to that is the task's next request
//   it has timed out ──────────────── FAILED
//   it is withdrawn ───────────────── CANCELED

export interface Progress {
  state: TaskState
  /** The task's latest request. */
  request: Message
  /** The message that explains the state: the answer, a question, a progress update, or the hub's notice. */
  statusMessage?: Message
  /** All the task's messages, oldest first. */
  messages: Message[]
}

/** `mail` is oldest first. An open request with no reply is SUBMITTED here, since mail doesn't show its deliveries. */
export function progressOf(request: Message, mail: readonly Message[]): Progress {
  const replies = repliesTo(request, mail)
  const messages = [request, ...replies]
  const inState = (state: TaskState, statusMessage?: Message) => ({ state, request, statusMessage, messages })
  const theirs = replies.filter(({ from }) => wasAsked(request, from))
  switch (request.request?.state) {
    case "open":
      return inState(theirs.length > 0 ? TaskState.TASK_STATE_WORKING : TaskState.TASK_STATE_SUBMITTED, theirs.at(-1))
    case "timed_out":
      return inState(TaskState.TASK_STATE_FAILED, timeoutNotice(request, mail))
    case "withdrawn":
      return inState(TaskState.TASK_STATE_CANCELED)
    case undefined:
      // A question was closed with a reply that asks for nothing more.
      return inState(request.kind === "rejection" ? TaskState.TASK_STATE_CANCELED : TaskState.TASK_STATE_COMPLETED)
  }

  const answer = answerAmong(theirs) ?? answerAmong(replies.filter(({ from }) => from !== request.from))
  if (answer?.kind === "rejection") return inState(TaskState.TASK_STATE_REJECTED, answer)
  if (!answer?.request) return inState(TaskState.TASK_STATE_COMPLETED, answer)

  const next = answerAmong(repliesTo(answer, mail).filter(({ from }) => from === request.from))
  if (!next) return inState(TaskState.TASK_STATE_INPUT_REQUIRED, answer)
  const later = progressOf(next, mail)
  return { ...later, messages: [...messages, ...later.messages] }
}

export function hasEnded({ state }: Progress): boolean {
  return !isUnderWay(state) && state !== TaskState.TASK_STATE_INPUT_REQUIRED
}

export function isUnderWay(state: TaskState): boolean {
  return state === TaskState.TASK_STATE_SUBMITTED || state === TaskState.TASK_STATE_WORKING
}

function repliesTo({ id }: Message, mail: readonly Message[]): Message[] {
  return mail.filter(({ replyTo, withdrawn }) => replyTo === id && !withdrawn)
}

function wasAsked({ to, standIns = [] }: Message, member: string): boolean {
  return to.includes(member) || standIns.some(({ name }) => name === member)
}

/** Each member's first answer counts, and one member's rejection gives way to another's answer. */
function answerAmong(replies: readonly Message[]): Message | undefined {
  const answers = replies.filter((reply) => !isInterim(reply.kind, reply))
  const firsts = answers.filter((answer) => answer === answers.find(({ from }) => from === answer.from))
  return firsts.find(({ kind }) => kind !== "rejection") ?? firsts.at(-1)
}

function timeoutNotice({ id }: Message, mail: readonly Message[]): Message | undefined {
  return mail.findLast(({ via, kind, ref }) => via === "hub" && ref?.value === id && /^(flag|escalation)$/.test(kind))
}
