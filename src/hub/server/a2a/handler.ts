import { isDeepStrictEqual } from "node:util"
import {
  type AgentCard,
  type CancelTaskRequest,
  type GetTaskRequest,
  type ListTasksRequest,
  type ListTasksResponse,
  type SendMessageRequest,
  type StreamResponse,
  type SubscribeToTaskRequest,
  type Task,
  TaskState,
} from "@a2a-js/sdk"
import {
  PushNotificationNotSupportedError,
  RequestMalformedError,
  TaskNotCancelableError,
  UnsupportedOperationError,
} from "@a2a-js/sdk/errors"
import type { A2ARequestHandler } from "@a2a-js/sdk/server"
import { fields, text } from "../../../contract/fields.js"
import { priority } from "../../../contract/message.js"
import type { AuditEvent } from "../../../contract/operations/reports.js"
import type { Caller, Input } from "../../../contract/operations.js"
import { sha256 } from "../../../core/digest.js"
import { errorCode } from "../../../core/errors.js"
import { PAGE_SIZE } from "../../../core/limits.js"
import { quoted } from "../../../core/text.js"
import { parseInput } from "../../../core/validate.js"
import { matchOption } from "../../mail/match-option.js"
import { tagFor, threadOf } from "./context.js"
import { contentOf } from "./parts.js"
import { hasEnded, isUnderWay } from "./progress.js"
import { type TaskSnapshot, Tasks, timeOf } from "./tasks.js"

const LARGEST_LIST = 100

/** Under `earshot` in a message's metadata. */
const wishes = fields({ subject: text.optional(), priority: priority.optional(), deadline: text.optional() })

/** Serves one call from the member `me` to the member on the card. */
export class MemberHandler implements A2ARequestHandler {
  private readonly tasks: Tasks

  constructor(
    private readonly caller: Caller,
    private readonly me: string,
    private readonly card: AgentCard,
    private readonly hungUp: AbortSignal,
  ) {
    this.tasks = new Tasks(caller, me, card.name)
  }

  async sendMessage(params: SendMessageRequest): Promise<Task> {
    const { returnImmediately, historyLength } = params.configuration ?? {}
    const id = await this.send(params)
    if (!returnImmediately) {
      for await (const reading of this.follow(id)) {
        if (!isUnderWay(reading.state)) return this.handOver(reading, historyLength)
      }
    }
    return this.handOver(await this.tasks.read(id), historyLength)
  }

  async *sendMessageStream(params: SendMessageRequest): AsyncGenerator<StreamResponse, void, undefined> {
    yield* this.stream(await this.send(params), params.configuration?.historyLength)
  }

  async *resubscribe({ id }: SubscribeToTaskRequest): AsyncGenerator<StreamResponse, void, undefined> {
    if (hasEnded(await this.tasks.read(id)))
      throw new UnsupportedOperationError(`task ${id} has ended, so there is nothing to follow. GetTask shows it.`)
    yield* this.stream(id)
  }

  async getTask({ id, historyLength }: GetTaskRequest): Promise<Task> {
    return this.handOver(await this.tasks.read(id), historyLength)
  }

  async cancelTask({ id }: CancelTaskRequest): Promise<Task> {
    const reading = await this.tasks.read(id)
    const { state, request, word } = reading
    if (state === TaskState.TASK_STATE_CANCELED) return this.tasks.view(reading)
    if (hasEnded(reading)) throw new TaskNotCancelableError(`task ${id} has ended already. GetTask shows how.`)

    if (word && state === TaskState.TASK_STATE_INPUT_REQUIRED) {
      // The member's question must end too, or it would time out and trouble the human.
      const text = `I have cancelled ${reading.id}, so there is nothing more to do.`
      await this.caller.call("send", { replyTo: word.id, kind: "rejection", text, key: `a2a-cancel:${word.id}` })
    } else await this.caller.call("withdraw", { id: request.id })
    return this.getTask({ id, tenant: "" })
  }

  async listTasks(params: ListTasksRequest): Promise<ListTasksResponse> {
    const { contextId, status, statusTimestampAfter, pageToken, pageSize = PAGE_SIZE } = params
    const since = statusTimestampAfter ? Date.parse(statusTimestampAfter) : 0
    if (Number.isNaN(since)) throw new RequestMalformedError("statusTimestampAfter must be an ISO 8601 time.")
    if (!(pageSize >= 1 && pageSize <= LARGEST_LIST))
      throw new RequestMalformedError(`pageSize must be from 1 to ${LARGEST_LIST}.`)
    if (pageToken && !/^\d{4}-\S+Z \w+$/.test(pageToken))
      throw new RequestMalformedError(`${quoted(pageToken)} is not the nextPageToken of an earlier page.`)

    const placeOf = (reading: TaskSnapshot) => `${timeOf(reading)} ${reading.id}`
    const matching = (await this.tasks.readAll())
      .filter((reading) => !contextId || reading.contextId === contextId)
      .filter((reading) => (!status || reading.state === status) && Date.parse(timeOf(reading)) >= since)
      .sort((a, b) => (placeOf(a) < placeOf(b) ? 1 : -1))
    const rest = matching.filter((reading) => !pageToken || placeOf(reading) < pageToken)
    const page = rest.slice(0, pageSize)
    const detail = { historyLength: params.historyLength, includeArtifacts: params.includeArtifacts ?? false }
    return {
      tasks: await Promise.all(page.map((reading) => this.tasks.view(reading, detail))),
      nextPageToken: rest.length > pageSize ? placeOf(page.at(-1) as TaskSnapshot) : "",
      pageSize,
      totalSize: matching.length,
    }
  }

  getAgentCard = async (): Promise<AgentCard> => this.card
  getAuthenticatedExtendedAgentCard = (): Promise<never> =>
    Promise.reject(new UnsupportedOperationError("there is no extended card. The ordinary one has everything."))
  createTaskPushNotificationConfig = refusePush
  getTaskPushNotificationConfig = refusePush
  listTaskPushNotificationConfigs = refusePush
  deleteTaskPushNotificationConfig = refusePush

  /** Resolves with the task's id. A messageId that comes again sends nothing more. */
  private async send({ message, configuration }: SendMessageRequest): Promise<string> {
    if (!message?.messageId) throw new RequestMalformedError("params.message must be a message with a messageId.")
    if (configuration?.taskPushNotificationConfig) await refusePush()
    const envelope: Input<"send"> = {
      ...parseInput(wishes, message.metadata?.earshot ?? {}),
      ...contentOf(message.parts),
      to: [this.card.name],
      key: `a2a:${sha256(JSON.stringify([message.messageId, message.taskId]))}`,
    }
    const { taskId, contextId } = message
    return taskId ? this.carryOn(await this.tasks.read(taskId), contextId, envelope) : this.begin(contextId, envelope)
  }

  private async begin(contextId: string, envelope: Input<"send">): Promise<string> {
    const ask = async (more: Input<"send">) =>
      (await this.caller.call("send", { ...envelope, kind: "request", ...more })).id
    if (!contextId) return ask({})
    const replyTo = await threadOf(this.caller, this.me, contextId)
    const asFirst = () => ask({ tags: [tagFor(contextId)] })
    // A repeat of the message that began the context finds that context there.
    return replyTo ? ask({ replyTo }).catch(ifKeyReused(asFirst)) : asFirst()
  }

  /** Answers the member's question, or adds to a request that is still open. */
  private async carryOn(reading: TaskSnapshot, contextId: string, envelope: Input<"send">): Promise<string> {
    const { id, state, request, word } = reading
    if (contextId && contextId !== reading.contextId)
      throw new RequestMalformedError(`task ${id} is in the context ${quoted(reading.contextId)}. Leave out contextId.`)
    const isRepeat = this.hasAdded(reading, envelope)
    if (hasEnded(reading)) {
      if (isRepeat) return id
      throw new UnsupportedOperationError(`task ${id} has ended. Leave out taskId to begin another in its context.`)
    }

    const reply: Input<"send"> =
      word && state === TaskState.TASK_STATE_INPUT_REQUIRED
        ? { replyTo: word.id, to: [word.from], kind: "response", requiresResponse: true }
        : { replyTo: request.id, kind: "message" }
    // A repeat finds the task further on than the first try did, and so is addressed differently.
    await this.caller.call("send", { ...envelope, ...reply }).catch((cause: unknown) => {
      if (errorCode(cause) !== "key_reused" || !isRepeat) throw cause
    })
    return id
  }

  /** Whether the caller has said just this since the task began. A choice is stored as its option is written. */
  private hasAdded({ id, messages }: TaskSnapshot, { text = "", data = null }: Input<"send">): boolean {
    return messages.some((one) => {
      const options = messages.find((question) => question.id === one.replyTo)?.options ?? []
      const isSame = one.text === (matchOption(options, text) ?? text) && isDeepStrictEqual(one.data, data)
      return one.from === this.me && one.id !== id && isSame
    })
  }

  private async handOver(reading: TaskSnapshot, historyLength = Number.POSITIVE_INFINITY): Promise<Task> {
    const task = await this.tasks.view(reading, { historyLength })
    if (!this.hungUp.aborted) await this.tasks.confirm(reading, historyLength)
    return task
  }

  private async *stream(id: string, historyLength?: number): AsyncGenerator<StreamResponse, void, undefined> {
    let isFirst = true
    for await (const reading of this.follow(id)) {
      const task = await this.tasks.view(reading, { historyLength })
      const about = { taskId: task.id, contextId: task.contextId, metadata: undefined }
      if (isFirst) yield { payload: { $case: "task", value: task } }
      else {
        for (const artifact of task.artifacts)
          yield { payload: { $case: "artifactUpdate", value: { ...about, artifact, append: false, lastChunk: true } } }
        yield { payload: { $case: "statusUpdate", value: { ...about, status: task.status } } }
      }
      isFirst = false
      if (!this.hungUp.aborted) await this.tasks.confirm(reading)
    }
  }

  /** The task as it is, and again each time that it changes, until it ends or needs input. */
  private async *follow(id: string): AsyncGenerator<TaskSnapshot> {
    // The cursor comes first, so that nothing falls between the reading and the wait.
    let { cursor } = await this.caller.call("audit", { limit: 1 })
    for (let last: TaskSnapshot | undefined; ; ) {
      const reading = await this.tasks.read(id)
      if (reading.state !== last?.state || reading.word?.id !== last.word?.id) yield reading
      if (!isUnderWay(reading.state)) return
      last = reading
      for (let events: AuditEvent[] = []; !events.some((event) => this.mayChange(reading, event)); )
        ({ events, cursor } = await this.caller.call("audit", { after: cursor, wait: true }, { signal: this.hungUp }))
    }
  }

  private mayChange({ messages }: TaskSnapshot, { type, message, data }: AuditEvent): boolean {
    const recipients = type === "message.sent" ? (data as { deliveries: { to: string }[] }).deliveries : []
    return messages.some(({ id }) => id === message) || recipients.some(({ to }) => to === this.me)
  }
}

function refusePush(): Promise<never> {
  return Promise.reject(new PushNotificationNotSupportedError("the hub calls nobody back. Use SubscribeToTask."))
}

function ifKeyReused(otherwise: () => Promise<string>): (cause: unknown) => Promise<string> {
  return (cause) => (errorCode(cause) === "key_reused" ? otherwise() : Promise.reject(cause))
}
