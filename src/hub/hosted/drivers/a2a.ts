import { setTimeout as delay } from "node:timers/promises"
import { SendMessageRequest, type Task, TaskState } from "@a2a-js/sdk"
import {
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from "@a2a-js/sdk/client"
import { formatBody } from "../../../contract/wording/frame.js"
import { withoutFolder } from "../../../contract/wording/ref.js"
import { SECOND } from "../../../core/duration.js"
import { errorMessage } from "../../../core/errors.js"
import { describeNetworkError } from "../../../core/http.js"
import { readVariable } from "../../team/variables.js"
import type { Answer } from "../../turns/answers.js"
import { TurnError } from "../../turns/turn-error.js"
import type { Driver, HostedTurn } from "../driver.js"
import { errorForStatus } from "../http.js"
import { answerFromParts, mergeAnswers } from "./a2a-answer.js"

interface Memo {
  /** The task that the present mail has started, so that another try follows it and starts no second one. */
  job?: { id: string; task?: string; failures: number }
  /** By thread id, the latest last. `task` is a task that has asked a question and waits for the answer. */
  threads: Record<string, { context: string; task?: string }>
}

const MAX_THREADS = 20
const MAX_POLL_INTERVAL = 5 * SECOND
const IN_PROGRESS = [TaskState.TASK_STATE_UNSPECIFIED, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING]

/** Gives each message to an outside agent as a task, and follows that to its end. */
export const a2aDriver: Driver<"a2a"> = {
  async answer(turn) {
    const exchange = new A2aExchange(turn)
    try {
      return await exchange.run()
    } catch (cause) {
      // A hub that stops leaves the task running, for the next hub to follow.
      if (turn.signal.aborted && (turn.signal.reason as TurnError).kind !== "stopping") await exchange.cancel()
      if (cause instanceof TurnError) throw cause
      const detail = errorMessage(cause)
      throw exchange.lastError ?? new TurnError("service", "its agent answered with an error", { detail })
    }
  },
}

/** One turn's requests to the agent. */
class A2aExchange {
  /** The error of the last HTTP request, since the library's own errors keep neither the status nor the headers. */
  lastError: TurnError | null = null
  private client: Client | undefined
  private readonly threads: Memo["threads"]
  private job: NonNullable<Memo["job"]>

  constructor(private readonly turn: HostedTurn<"a2a">) {
    const memo = turn.memo as Memo | null
    this.threads = memo?.threads ?? {}
    this.job = memo?.job?.id === turn.job ? memo.job : { id: turn.job, failures: 0 }
  }

  async run(): Promise<Answer> {
    const { signal } = this.turn
    const client = await this.connect()
    let task = this.job.task === undefined ? null : await this.findTask(client, this.job.task)
    const answer = task ? null : await this.send(client)
    if (answer) return answer
    let pause = 100
    while (!task || IN_PROGRESS.includes(stateOf(task))) {
      if (task) await delay(pause, null, { signal })
      task = await client.getTask({ tenant: "", id: this.job.task ?? "" }, { signal })
      pause = Math.min(pause * 1.5, MAX_POLL_INTERVAL)
    }
    return this.outcomeOf(task)
  }

  async cancel(): Promise<void> {
    const { task } = this.job
    if (task === undefined) return
    await this.client
      ?.cancelTask({ tenant: "", id: task, metadata: undefined }, { signal: AbortSignal.timeout(2 * SECOND) })
      .catch(() => {})
    await this.startOver().catch(() => {})
  }

  private async connect(): Promise<Client> {
    const { url } = this.turn.run
    const options = { fetchImpl: this.fetch, legacyCompat: { enabled: true } }
    const factory = new ClientFactory({
      transports: [new JsonRpcTransportFactory(options), new RestTransportFactory(options)],
      cardResolver: new DefaultAgentCardResolver(options),
    })
    const card = /\.json(\?|$)/.test(url) ? url : `${url.replace(/\/+$/, "")}/.well-known/agent-card.json`
    this.client = await factory.createFromUrl(card, "").catch((cause: unknown) => {
      const detail = errorMessage(cause)
      throw this.lastError ?? new TurnError("set_up", "its address has no agent card that the hub can use", { detail })
    })
    return this.client
  }

  /** The human has allowed one address. Neither a card nor a redirect takes the mail or the key to another. */
  private readonly fetch: typeof fetch = async (input, init) => {
    const { run, signal, clock } = this.turn
    const { origin } = new URL(String(input))
    if (origin !== new URL(run.url).origin) {
      this.lastError = new TurnError("set_up", "its card names another host than its entry does", {
        detail: `The card says ${origin}.`,
      })
      throw this.lastError
    }
    try {
      const key = readVariable(run.key)
      const headers = new Headers(init?.headers)
      if (key) headers.set("authorization", `Bearer ${key}`)
      const response = await fetch(input, { ...init, headers, redirect: "error", signal: init?.signal ?? signal })
      this.lastError = response.ok
        ? null
        : errorForStatus(response.status, Object.fromEntries(response.headers), clock.now())
      return response
    } catch (cause) {
      this.lastError = new TurnError("service", describeNetworkError(cause))
      throw this.lastError
    }
  }

  /** Null if the agent has forgotten the task. */
  private findTask(client: Client, id: string): Promise<Task | null> {
    return client.getTask({ tenant: "", id }, { signal: this.turn.signal }).catch((cause: unknown) => {
      if (cause instanceof Error && /TaskNotFound/.test(cause.name)) return null
      throw cause
    })
  }

  /** Null if the agent answers with a task. For an agent that can't stream, the library makes one ordinary call. */
  private async send(client: Client): Promise<Answer | null> {
    const { main, signal } = this.turn
    const earlier = this.threads[main.thread]
    const text = formatBody({ ...main, ref: withoutFolder(main.ref), data: null, tags: [] })
    const request = SendMessageRequest.fromJSON({
      message: {
        messageId: `earshot-${main.id}-${Date.parse(main.sentAt)}-${this.job.failures}`,
        role: "ROLE_USER",
        contextId: earlier?.context,
        taskId: earlier?.task,
        parts: [...(text ? [{ text }] : []), ...(main.data === null ? [] : [{ data: main.data }])],
        metadata: {
          earshot: {
            id: main.id,
            from: main.from,
            kind: main.kind,
            ...(main.fromHuman && { fromHuman: true, via: main.via }),
          },
        },
      },
      configuration: { returnImmediately: true },
    })
    this.job = { ...this.job, task: undefined }
    for await (const { payload } of client.sendMessageStream(request, { signal })) {
      if (payload?.$case === "message" && this.job.task === undefined) {
        await this.saveThread({ context: payload.value.contextId })
        return answerFromParts(payload.value.parts)
      }
      const task = payload?.$case === "task" ? payload.value.id : payload?.value.taskId
      if (task && task !== this.job.task) await this.save({ ...this.job, task })
      if (payload?.$case === "statusUpdate" && !IN_PROGRESS.includes(stateOf(payload.value))) break
    }
    if (this.job.task === undefined)
      throw new TurnError("service", "its agent answered with neither a task nor a message")
    return null
  }

  private async outcomeOf(task: Task): Promise<Answer> {
    const state = stateOf(task)
    const said = task.status?.message?.parts ?? []
    const isQuestion = state === TaskState.TASK_STATE_INPUT_REQUIRED
    await this.saveThread({ context: task.contextId, task: isQuestion ? task.id : undefined })
    if (isQuestion) return answerFromParts(said, "(It needs more to go on, and didn't say what.)")
    if (state === TaskState.TASK_STATE_REJECTED)
      return { ...answerFromParts(said, "(It declined, and gave no reason.)"), isRefusal: true }
    if (state === TaskState.TASK_STATE_COMPLETED)
      return task.artifacts.length > 0
        ? mergeAnswers(task.artifacts.map(({ parts }) => answerFromParts(parts, "", "")))
        : answerFromParts(said)

    await this.startOver()
    const detail = answerFromParts(said).text
    if (state === TaskState.TASK_STATE_AUTH_REQUIRED)
      throw new TurnError("set_up", "its agent wants a sign-in", { detail })
    const what = state === TaskState.TASK_STATE_CANCELED ? "was cancelled" : "failed"
    throw new TurnError("mail", `its agent's task ${what}`, { detail })
  }

  private startOver(): Promise<void> {
    const thread = this.threads[this.turn.main.thread]
    if (thread) thread.task = undefined
    return this.save({ id: this.job.id, failures: this.job.failures + 1 })
  }

  private saveThread(thread: Memo["threads"][string]): Promise<void> {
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

function stateOf({ status }: Pick<Task, "status">): TaskState {
  return status?.state ?? TaskState.TASK_STATE_UNSPECIFIED
}
