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
import { matchOption } from "../../../contract/options.js"
import { sha256 } from "../../../core/digest.js"
import { errorCode } from "../../../core/errors.js"
import { PAGE_SIZE } from "../../../core/limits.js"
import { quoted } from "../../../core/text.js"
import { parseInput } from "../../../core/validate.js"
import { tagFor, threadOf } from "./context.js"
import { contentOf } from "./parts.js"
import { hasEnded, isUnderWay } from "./progress.js"
import { type TaskSnapshot, Tasks } from "./tasks.js"

const MAX_LIST_SIZE = 100

/** What a client may put under `earshot` in a message's metadata. */
const messageOptions = fields({ subject: text.optional(), priority: priority.optional(), deadline: text.optional() })

/** Serves one A2A call from the member `me` to the member on the card, by calling ordinary operations. */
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
      for await (const snapshot of this.follow(id)) {
        if (!isUnderWay(snapshot.state)) return this.deliver(snapshot, historyLength)
      }
    }
    return this.deliver(await this.tasks.read(id), historyLength)
  }

  async *sendMessageStream(params: SendMessageRequest): AsyncGenerator<StreamResponse, void> {
    yield* this.stream(await this.send(params), params.configuration?.historyLength)
  }

  async *resubscribe({ id }: SubscribeToTaskRequest): AsyncGenerator<StreamResponse, void> {
    if (hasEnded(await this.tasks.read(id)))
      throw new UnsupportedOperationError(`task ${id} has ended, so there is nothing to follow. GetTask shows it.`)
    yield* this.stream(id)
  }

  async getTask({ id, historyLength }: GetTaskRequest): Promise<Task> {
    return this.deliver(await this.tasks.read(id), historyLength)
  }

  async cancelTask({ id }: CancelTaskRequest): Promise<Task> {
    const snapshot = await this.tasks.read(id)
    const { state, request, statusMessage } = snapshot
    if (state === TaskState.TASK_STATE_CANCELED) return this.tasks.view(snapshot)
    if (hasEnded(snapshot)) throw new TaskNotCancelableError(`task ${id} has ended already. GetTask shows how.`)

    if (statusMessage && state === TaskState.TASK_STATE_INPUT_REQUIRED) {
      // The member's question must end too, or it would time out and be escalated to the human.
      const text = `I have cancelled ${snapshot.id}, so there is nothing more to do.`
      await this.caller.call("send", {
        replyTo: statusMessage.id,
        kind: "rejection",
        text,
        key: `a2a-cancel:${statusMessage.id}`,
      })
    } else await this.caller.call("withdraw", { id: request.id })
    return this.getTask({ id, tenant: "" })
  }

  async listTasks(params: ListTasksRequest): Promise<ListTasksResponse> {
    const { contextId, status, statusTimestampAfter, pageToken, pageSize = PAGE_SIZE } = params
    const since = statusTimestampAfter ? Date.parse(statusTimestampAfter) : 0
    if (Number.isNaN(since)) throw new RequestMalformedError("statusTimestampAfter must be an ISO 8601 time.")
    if (!(pageSize >= 1 && pageSize <= MAX_LIST_SIZE))
      throw new RequestMalformedError(`pageSize must be from 1 to ${MAX_LIST_SIZE}.`)
    if (pageToken && !/^\d{4}-\S+Z \w+$/.test(pageToken))
      throw new RequestMalformedError(`${quoted(pageToken)} is not the nextPageToken of an earlier page.`)

    const sortKey = (snapshot: TaskSnapshot) => `${snapshot.changedAt} ${snapshot.id}`
    const matching = (await this.tasks.readAll())
      .filter((snapshot) => !contextId || snapshot.contextId === contextId)
      .filter((snapshot) => (!status || snapshot.state === status) && Date.parse(snapshot.changedAt) >= since)
      .sort((a, b) => (sortKey(a) < sortKey(b) ? 1 : -1))
    const rest = matching.filter((snapshot) => !pageToken || sortKey(snapshot) < pageToken)
    const page = rest.slice(0, pageSize)
    const detail = { historyLength: params.historyLength, includeArtifacts: params.includeArtifacts ?? false }
    return {
      tasks: await Promise.all(page.map((snapshot) => this.tasks.view(snapshot, detail))),
      nextPageToken: rest.length > pageSize ? sortKey(page.at(-1) as TaskSnapshot) : "",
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

  /** Returns the task's id. The messageId is the idempotency key, so a repeat sends nothing. */
  private async send({ message, configuration }: SendMessageRequest): Promise<string> {
    if (!message?.messageId) throw new RequestMalformedError("params.message must be a message with a messageId.")
    if (configuration?.taskPushNotificationConfig) await refusePush()
    const envelope: Input<"send"> = {
      ...parseInput(messageOptions, message.metadata?.earshot ?? {}),
      ...contentOf(message.parts),
      to: [this.card.name],
      key: `a2a:${sha256(JSON.stringify([message.messageId, message.taskId]))}`,
    }
    const { taskId, contextId } = message
    return taskId
      ? this.continueTask(await this.tasks.read(taskId), contextId, envelope)
      : this.beginTask(contextId, envelope)
  }

  private async beginTask(contextId: string, envelope: Input<"send">): Promise<string> {
    const ask = async (more: Input<"send">) =>
      (await this.caller.call("send", { ...envelope, kind: "request", ...more })).id
    if (!contextId) return ask({})
    const replyTo = await threadOf(this.caller, this.me, contextId)
    const asFirst = () => ask({ tags: [tagFor(contextId)] })
    // A repeat of the message that began the context finds that context, and so differs from its first try.
    if (!replyTo) return asFirst()
    return ask({ replyTo }).catch((cause) => (errorCode(cause) === "key_reused" ? asFirst() : Promise.reject(cause)))
  }

  /** Answers the member's question, or adds to a request that is still open. */
  private async continueTask(snapshot: TaskSnapshot, contextId: string, envelope: Input<"send">): Promise<string> {
    const { id, state, request, statusMessage } = snapshot
    if (contextId && contextId !== snapshot.contextId)
      throw new RequestMalformedError(
        `task ${id} is in the context ${quoted(snapshot.contextId)}. Leave out contextId.`,
      )
    const isRepeat = this.wasSentBefore(snapshot, envelope)
    if (hasEnded(snapshot)) {
      if (isRepeat) return id
      throw new UnsupportedOperationError(`task ${id} has ended. Leave out taskId to begin another in its context.`)
    }

    const reply: Input<"send"> =
      statusMessage && state === TaskState.TASK_STATE_INPUT_REQUIRED
        ? { replyTo: statusMessage.id, to: [statusMessage.from], kind: "response", requiresResponse: true }
        : { replyTo: request.id, kind: "message" }
    // A repeat finds the task in a later state than its first try did, and so is addressed differently.
    await this.caller.call("send", { ...envelope, ...reply }).catch((cause: unknown) => {
      if (errorCode(cause) !== "key_reused" || !isRepeat) throw cause
    })
    return id
  }

  /** Whether the caller has sent this content since the task began. A chosen option is stored in its own spelling. */
  private wasSentBefore({ id, messages }: TaskSnapshot, { text = "", data = null }: Input<"send">): boolean {
    return messages.some((one) => {
      const options = messages.find((question) => question.id === one.replyTo)?.options ?? []
      const isSame = one.text === (matchOption(options, text) ?? text) && isDeepStrictEqual(one.data, data)
      return one.from === this.me && one.id !== id && isSame
    })
  }

  private async deliver(snapshot: TaskSnapshot, historyLength = Number.POSITIVE_INFINITY): Promise<Task> {
    const task = await this.tasks.view(snapshot, { historyLength })
    if (!this.hungUp.aborted) await this.tasks.confirm(snapshot, historyLength)
    return task
  }

  private async *stream(id: string, historyLength?: number): AsyncGenerator<StreamResponse, void> {
    let isFirst = true
    for await (const snapshot of this.follow(id)) {
      const task = await this.tasks.view(snapshot, { historyLength })
      const about = { taskId: task.id, contextId: task.contextId, metadata: undefined }
      if (isFirst) yield { payload: { $case: "task", value: task } }
      else {
        for (const artifact of task.artifacts)
          yield { payload: { $case: "artifactUpdate", value: { ...about, artifact, append: false, lastChunk: true } } }
        yield { payload: { $case: "statusUpdate", value: { ...about, status: task.status } } }
      }
      isFirst = false
      if (!this.hungUp.aborted) await this.tasks.confirm(snapshot)
    }
  }

  /** Yields the task now and after each change, until it ends or needs input. */
  private async *follow(id: string): AsyncGenerator<TaskSnapshot> {
    // The cursor is taken first, so that no event falls between the read and the wait.
    let { cursor } = await this.caller.call("audit", { limit: 1 })
    for (let last: TaskSnapshot | undefined; ; ) {
      const snapshot = await this.tasks.read(id)
      if (snapshot.state !== last?.state || snapshot.statusMessage?.id !== last.statusMessage?.id) yield snapshot
      if (!isUnderWay(snapshot.state)) return
      last = snapshot
      for (let events: AuditEvent[] = []; !events.some((event) => this.mayChange(snapshot, event)); )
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
