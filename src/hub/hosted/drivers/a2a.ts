import { setTimeout as delay } from "node:timers/promises"
import { type Artifact, SendMessageRequest, type Task, TaskState, type TaskStatus } from "@a2a-js/sdk"
import type { Client } from "@a2a-js/sdk/client"
import { formatDuration, SECOND } from "../../../core/duration.js"
import { errorCode } from "../../../core/errors.js"
import { uniqueKey } from "../../../core/ids.js"
import type { Answer } from "../../turns/answers.js"
import { TurnError } from "../../turns/turn-error.js"
import { askHumans, fenced } from "../ask-humans.js"
import type { Driver, HostedTurn } from "../driver.js"
import { redactSecrets } from "../secrets.js"
import { answerFromParts, mergeAnswers, SEAMS } from "./a2a-answer.js"
import { A2aConnection, reasonOf } from "./a2a-connection.js"
import { contentFor, recapFor } from "./a2a-message.js"

interface Thread {
  context?: string
  /** A task that has asked a question and waits for the answer, and the `markOf` the status that asks it. */
  task?: string
  question?: string
}

interface Memo {
  /** The task that the present mail has started, so that another try follows it and starts no second one. */
  job?: { id: string; task?: string; failures: number }
  /** By thread id, the latest last. */
  threads: Record<string, Thread>
}

const MAX_THREADS = 20
const MAX_POLL_INTERVAL = 5 * SECOND
const IN_PROGRESS = [TaskState.TASK_STATE_UNSPECIFIED, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING]
const INTERRUPTED = [TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED]
const DONE = "Done"

/** Gives each message to an outside agent as a task, and follows that to its end. */
export const a2aDriver: Driver<"a2a"> = {
  async answer(turn) {
    const connection = new A2aConnection(turn)
    const exchange = new A2aExchange(turn, connection, await connection.open())
    try {
      return await exchange.run()
    } catch (cause) {
      const error = connection.errorFor(cause)
      // A hub that stops leaves the task running, for the next hub to follow.
      if (turn.signal.aborted && (turn.signal.reason as TurnError).kind !== "stopping") await exchange.cancel()
      throw error
    }
  },
}

/** One turn's requests to the agent. */
class A2aExchange {
  private readonly threads: Memo["threads"]
  private job: NonNullable<Memo["job"]>
  /** The `markOf` an interruption that has been answered. A task may go on showing it for a while. */
  private answered: string | undefined
  /** By id, the artifacts that this turn has seen streamed. */
  private readonly streamed = new Map<string, "whole" | "chunks">()

  constructor(
    private readonly turn: HostedTurn<"a2a">,
    private readonly connection: A2aConnection,
    private readonly client: Client,
  ) {
    const memo = turn.memo as Memo | null
    this.threads = memo?.threads ?? {}
    this.job = memo?.job?.id === turn.job ? memo.job : { id: turn.job, failures: 0 }
    this.answered = this.threads[turn.main.thread]?.question
  }

  async run(): Promise<Answer> {
    const isKnown = this.job.task !== undefined && (await this.findTask(this.job.task))
    const answer = isKnown ? null : await this.send(this.threads[this.turn.main.thread] ?? {})
    if (answer) return answer
    for (;;) {
      const task = await this.poll((one) => !IN_PROGRESS.includes(stateOf(one)) && !this.isAnswered(one))
      if (stateOf(task) !== TaskState.TASK_STATE_AUTH_REQUIRED) return this.outcomeOf(task)
      if (await this.isAuthorized(task)) continue
      await this.cancel()
      return { text: "(It needs an authorization for this, and the human declined to give it.)", isRefusal: true }
    }
  }

  async cancel(): Promise<void> {
    const { task } = this.job
    if (task === undefined) return
    await this.client
      .cancelTask({ tenant: "", id: task, metadata: undefined }, { signal: AbortSignal.timeout(2 * SECOND) })
      .catch(() => {})
    await this.startOver().catch(() => {})
  }

  private isAnswered(task: Pick<Task, "status">): boolean {
    return INTERRUPTED.includes(stateOf(task)) && Boolean(this.answered) && markOf(task.status) === this.answered
  }

  private async poll(isAwaited: (task: Task) => boolean, signal = this.turn.signal): Promise<Task> {
    for (let pause = 100; ; pause = Math.min(pause * 1.5, MAX_POLL_INTERVAL)) {
      const task = await this.client.getTask({ tenant: "", id: this.job.task ?? "" }, { signal })
      if (isAwaited(task)) return task
      await delay(pause, null, { signal })
    }
  }

  /** Null if the agent has forgotten the task. */
  private findTask(id: string): Promise<Task | null> {
    return this.client.getTask({ tenant: "", id }, { signal: this.turn.signal }).catch((cause: unknown) => {
      if (reasonOf(cause) === "TASK_NOT_FOUND") return null
      throw cause
    })
  }

  /** Null if the agent answers with a task. An agent that has lost the thread's task or context is told what went before. */
  private async send({ task, context }: Thread, recap?: string): Promise<Answer | null> {
    const { main } = this.turn
    const suffix = recap === undefined ? "" : context ? "-new-task" : "-new-context"
    const messageId = `earshot-${main.id}-${Date.parse(main.sentAt)}-${this.job.failures}${suffix}`
    this.job = { ...this.job, task: undefined }
    try {
      return await this.stream({ messageId, contextId: context, taskId: task, ...contentFor(main, recap) })
    } catch (cause) {
      if (this.job.task !== undefined) throw cause
      const [reason, error] = [reasonOf(cause), this.connection.errorInSending(cause)]
      const mayBeLost = reason === "TASK_NOT_FOUND" || (error.more.isRefusal && reason !== "CONTENT_TYPE_NOT_SUPPORTED")
      if (!mayBeLost || !(task || context)) throw error
      const found = task ? await this.findTask(task) : null
      if (found && [...IN_PROGRESS, ...INTERRUPTED].includes(stateOf(found))) throw error
      return this.send(task ? { context } : {}, recap ?? (await recapFor(this.turn)))
    }
  }

  /** For an agent that can't stream, the library makes one ordinary call. */
  private async stream(message: object): Promise<Answer | null> {
    for await (const { payload } of this.client.sendMessageStream(requestFor(message), { signal: this.turn.signal })) {
      if (payload?.$case === "message" && this.job.task === undefined) {
        await this.saveThread({ context: payload.value.contextId })
        return answerFromParts(payload.value.parts)
      }
      const task = payload?.$case === "task" ? payload.value.id : payload?.value.taskId
      if (task && task !== this.job.task) await this.save({ ...this.job, task })
      if (payload?.$case === "artifactUpdate")
        this.streamed.set(payload.value.artifact?.artifactId ?? "", payload.value.append ? "chunks" : "whole")
      if (payload?.$case === "statusUpdate" && !IN_PROGRESS.includes(stateOf(payload.value))) break
      // An agent keeps its stream open while it waits for an authorization.
      if (payload?.$case === "task" && stateOf(payload.value) === TaskState.TASK_STATE_AUTH_REQUIRED) break
    }
    if (this.job.task === undefined)
      throw new TurnError("service", "its agent answered with neither a task nor a message")
    return null
  }

  /** The human gives the authorization elsewhere. The task may then go on by itself, or only once it is told. */
  private async isAuthorized(task: Task): Promise<boolean> {
    const { run, signal } = this.turn
    const mark = markOf(task.status)
    const said = answerFromParts(task.status?.message?.parts ?? [])
    const details = redactSecrets(
      said.data === undefined ? said.text : `${said.text}\n${JSON.stringify(said.data)}`,
      run,
    )
    const wait = formatDuration(run.timeout)
    const advice = `Once you have given it, the task goes on. If it doesn't, answer ${DONE}. It is cancelled after ${wait}.`
    const text = [...fenced(details.trim()), advice].join("\n\n")
    const question = {
      subject: "I need your authorization",
      text,
      options: [DONE, "Deny"],
      yes: DONE,
      patience: run.timeout,
    }

    const settled = new AbortController()
    const asking = askHumans(this.turn, question, settled.signal).catch((cause: unknown) => {
      if (!["timed_out", "wait_over"].includes(errorCode(cause))) throw cause
      return null
    })
    const isUnchanged = (one: Task) => stateOf(one) === stateOf(task) && markOf(one.status) === mark
    const watching = this.poll((one) => !isUnchanged(one), AbortSignal.any([signal, settled.signal]))
    const choice = await Promise.race([asking, watching.then(() => DONE)]).finally(() => {
      settled.abort()
      return Promise.allSettled([asking, watching])
    })
    // The task may have gone on since it was last polled.
    if (!isUnchanged(await this.poll(() => true))) return true
    if (choice === null) {
      await this.cancel()
      throw new TurnError("answer", `its agent wanted an authorization, and got none in ${wait}`, { detail: details })
    }
    if (choice !== DONE) return false
    this.answered = mark
    const parts = [{ text: "The human says that the authorization has been given." }]
    const message = { messageId: `earshot-${uniqueKey()}`, contextId: task.contextId, taskId: task.id, parts }
    await this.client.sendMessage(requestFor(message), { signal }).catch((cause: unknown) => {
      // An agent need not take messages in this state, and may still go on.
      if (!this.connection.errorInSending(cause).more.isRefusal) throw cause
    })
    return true
  }

  private async outcomeOf(task: Task): Promise<Answer> {
    const state = stateOf(task)
    const said = task.status?.message?.parts ?? []
    const isQuestion = state === TaskState.TASK_STATE_INPUT_REQUIRED
    await this.saveThread({
      context: task.contextId,
      ...(isQuestion && { task: task.id, question: markOf(task.status) }),
    })
    if (isQuestion) return answerFromParts(said, "(It needs more to go on, and didn't say what.)")
    if (state === TaskState.TASK_STATE_REJECTED)
      return { ...answerFromParts(said, "(It declined, and gave no reason.)"), isRefusal: true }
    if (state === TaskState.TASK_STATE_COMPLETED)
      return task.artifacts.length > 0
        ? mergeAnswers(task.artifacts.map((one) => this.answerIn(one)))
        : answerFromParts(said)

    await this.startOver()
    const what = state === TaskState.TASK_STATE_CANCELED ? "was cancelled" : "failed"
    throw new TurnError("mail", `its agent's task ${what}`, { detail: answerFromParts(said).text })
  }

  private answerIn({ artifactId, parts }: Artifact): Answer {
    const form = this.connection.streams ? (this.streamed.get(artifactId) ?? "unknown") : "whole"
    return answerFromParts(parts, "", SEAMS[form])
  }

  private startOver(): Promise<void> {
    const thread = this.threads[this.turn.main.thread]
    if (thread) thread.task = undefined
    return this.save({ id: this.job.id, failures: this.job.failures + 1 })
  }

  private saveThread(thread: Thread): Promise<void> {
    delete this.threads[this.turn.main.thread]
    this.threads[this.turn.main.thread] = thread
    return this.save(this.job)
  }

  private save(job: NonNullable<Memo["job"]>): Promise<void> {
    this.job = job
    const threads = Object.fromEntries(Object.entries(this.threads).slice(-MAX_THREADS))
    return this.turn.saveMemo({ job, threads } satisfies Memo)
  }
}

function requestFor(message: object): SendMessageRequest {
  return SendMessageRequest.fromJSON({
    message: { role: "ROLE_USER", ...message },
    configuration: { returnImmediately: true },
  })
}

function stateOf({ status }: Pick<Task, "status">): TaskState {
  return status?.state ?? TaskState.TASK_STATE_UNSPECIFIED
}

/** Tells one status from another in the same state. Empty if the agent gives nothing to tell them by. */
function markOf(status: TaskStatus | undefined): string {
  return (status?.message?.messageId ?? "") + (status?.timestamp ?? "")
}
