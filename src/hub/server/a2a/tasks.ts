import { type Message as A2aMessage, Artifact, Role, type Task, TaskState } from "@a2a-js/sdk"
import { TaskNotFoundError } from "@a2a-js/sdk/errors"
import type { Message } from "../../../contract/message.js"
import type { Caller, Input } from "../../../contract/operations.js"
import { MAX_PAGE_SIZE } from "../../../core/limits.js"
import { quoted } from "../../../core/text.js"
import { contextIdOf, messageOrNull } from "./context.js"
import { fileOf, partsOf } from "./parts.js"
import { type Progress, progressOf } from "./progress.js"

/** A task as it stood when it was read. */
export interface TaskSnapshot extends Progress {
  id: string
  contextId: string
}

export interface Detail {
  historyLength?: number | undefined
  includeArtifacts?: boolean | undefined
}

/** The requests from one member to another, as tasks. */
export class Tasks {
  constructor(
    private readonly caller: Caller,
    private readonly asker: string,
    private readonly asked: string,
  ) {}

  async read(id: string): Promise<TaskSnapshot> {
    const request = /^[a-z\d]{1,16}$/i.test(id.trim()) ? await messageOrNull(this.caller, id) : null
    if (!request || !this.isTask(request))
      throw new TaskNotFoundError(`${this.asker} has sent ${this.asked} no request with the id ${quoted(id)}.`)
    const mail = await this.threadSince(request)
    // The one that was read with its replies, so that its state agrees with them.
    return this.readIn(mail, mail.find((message) => message.id === request.id) ?? request)
  }

  /** Only the threads that hold a task are kept, since the asker may have any amount of other mail. */
  async readAll(): Promise<TaskSnapshot[]> {
    const threads = new Map<string, Message[]>()
    for await (const message of this.history({ member: this.asker, with: this.asked }))
      if (this.isTask(message)) threads.set(message.thread, [])
    if (threads.size === 0) return []
    for await (const message of this.history({ member: this.asker })) threads.get(message.thread)?.unshift(message)
    const readings: TaskSnapshot[] = []
    for (const mail of threads.values())
      for (const message of mail) if (this.isTask(message)) readings.push(await this.readIn(mail, message))
    return readings
  }

  async view(
    reading: TaskSnapshot,
    { historyLength = Number.POSITIVE_INFINITY, includeArtifacts = true }: Detail = {},
  ) {
    const { id, contextId, state, word, messages } = reading
    const answer = state === TaskState.TASK_STATE_COMPLETED ? word : undefined
    const history = historyLength > 0 ? messages.slice(-historyLength) : []
    return {
      id,
      contextId,
      status: { state, message: word && !answer ? this.told(word, reading) : undefined, timestamp: timeOf(reading) },
      artifacts: answer && includeArtifacts ? [await this.artifactOf(answer)] : [],
      history: history.map((message) => this.told(message, reading)),
      metadata: undefined,
    } satisfies Task
  }

  /** What the asker has been shown must not wake it again from its inbox. */
  async confirm({ word, messages }: TaskSnapshot, historyLength = 0): Promise<void> {
    const shown = [...(historyLength > 0 ? messages.slice(-historyLength) : []), ...(word ? [word] : [])]
    // The hub's escalation stays on a human's list.
    const mail = shown.filter(({ from, kind }) => from !== this.asker && kind !== "escalation")
    if (mail.length > 0) await this.caller.call("ack", { ids: [...new Set(mail.map(({ id }) => id))] })
  }

  /** A `response` that needs an answer carries a task on, and begins none. */
  private isTask({ from, to, kind, request, room }: Message): boolean {
    return from === this.asker && to.includes(this.asked) && request !== null && kind !== "response" && !room
  }

  /** Newest first. */
  private async *history(whose: Input<"history">): AsyncGenerator<Message> {
    for (let cursor: string | undefined; ; ) {
      const { messages, next } = await this.caller.call("history", { ...whose, limit: MAX_PAGE_SIZE, cursor })
      yield* messages
      if (next === null) return
      cursor = next
    }
  }

  private async threadSince({ id, thread }: Message): Promise<Message[]> {
    const newestFirst: Message[] = []
    for (let cursor: string | undefined; ; ) {
      const { messages, next } = await this.caller.call("history", { thread, cursor })
      newestFirst.push(...messages)
      if (next === null || messages.some((message) => message.id === id)) return newestFirst.reverse()
      cursor = next
    }
  }

  private async readIn(mail: readonly Message[], first: Message): Promise<TaskSnapshot> {
    // The context's later tasks are replies to its first.
    const ownMail = mail.filter((message) => !(message.replyTo === first.id && this.isTask(message)))
    const progress = progressOf(first, ownMail)
    const isInHand = progress.state === TaskState.TASK_STATE_SUBMITTED && (await this.isHandedOver(progress.request))
    return {
      ...progress,
      ...(isInHand && { state: TaskState.TASK_STATE_WORKING }),
      id: first.id,
      contextId: await contextIdOf(this.caller, mail.find(({ id }) => id === first.thread) ?? first),
    }
  }

  private async isHandedOver(request: Message): Promise<boolean> {
    const { deliveries } = await this.caller.call("show", { id: request.id })
    const asked = [this.asked, ...(request.standIns ?? []).map(({ name }) => name)]
    return deliveries.some(({ to, state }) => asked.includes(to) && ["delivered", "read", "answered"].includes(state))
  }

  private told(message: Message, { id, contextId }: TaskSnapshot): A2aMessage {
    return {
      messageId: message.id,
      taskId: id,
      contextId,
      role: message.from === this.asker ? Role.ROLE_USER : Role.ROLE_AGENT,
      parts: partsOf(message),
      metadata: undefined,
      extensions: [],
      referenceTaskIds: [],
    }
  }

  private async artifactOf(answer: Message): Promise<Artifact> {
    return {
      ...Artifact.fromJSON({ artifactId: answer.id, name: "answer", description: `From ${answer.from}.` }),
      parts: [...partsOf(answer), ...(await fileOf(this.caller, answer))],
    }
  }
}

/** When the task's latest message was sent. */
export function timeOf({ word, request }: Progress): string {
  return (word ?? request).sentAt
}
