import { type Message as A2aMessage, Artifact, Role, type Task, TaskState } from "@a2a-js/sdk"
import { TaskNotFoundError } from "@a2a-js/sdk/errors"
import type { Message } from "../../../contract/message.js"
import type { Caller, Input } from "../../../contract/operations.js"
import { MAX_PAGE_SIZE, PAGE_SIZE } from "../../../core/limits.js"
import { quoted } from "../../../core/text.js"
import { contextIdOf, messageOrNull } from "./context.js"
import { fileOf, partsOf } from "./parts.js"
import { type Progress, progressOf } from "./progress.js"
import { statusTimeOf } from "./status-time.js"

/** A task as it stood when it was read. */
export interface TaskSnapshot extends Progress {
  id: string
  contextId: string
  /** When its status last changed. */
  changedAt: string
}

/** The requests from one member to another, as A2A tasks. Nothing is stored for A2A: all is read from the mail. */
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
    // The copy that was read with the replies is used, so that its state agrees with them.
    return this.snapshotOf(mail, mail.find((message) => message.id === request.id) ?? request)
  }

  /** Only the threads that hold a task are kept, since the asker may have any amount of other mail. */
  async readAll(): Promise<TaskSnapshot[]> {
    const threads = new Map<string, Message[]>()
    for await (const message of this.history({ member: this.asker, with: this.asked }))
      if (this.isTask(message)) threads.set(message.thread, [])
    if (threads.size === 0) return []
    for await (const message of this.history({ member: this.asker })) threads.get(message.thread)?.unshift(message)
    const snapshots: TaskSnapshot[] = []
    for (const mail of threads.values())
      for (const message of mail) if (this.isTask(message)) snapshots.push(await this.snapshotOf(mail, message))
    return snapshots
  }

  async view(snapshot: TaskSnapshot, { historyLength = Infinity, includeArtifacts = true } = {}) {
    const { id, contextId, state, statusMessage, messages } = snapshot
    const answer = state === TaskState.TASK_STATE_COMPLETED ? statusMessage : undefined
    return {
      id,
      contextId,
      status: {
        state,
        message: statusMessage && !answer ? this.toA2aMessage(statusMessage, snapshot) : undefined,
        timestamp: snapshot.changedAt,
      },
      artifacts: answer && includeArtifacts ? [await this.artifactOf(answer)] : [],
      history: latest(messages, historyLength).map((message) => this.toA2aMessage(message, snapshot)),
      metadata: undefined,
    } satisfies Task
  }

  /** Acks the mail that the asker has been shown, so that its inbox does not wake it for the same mail. */
  async confirm({ statusMessage, messages }: TaskSnapshot, historyLength = 0): Promise<void> {
    const shown = latest(messages, historyLength).concat(statusMessage ?? [])
    // An escalation must stay on a human's list of what needs them.
    const mail = shown.filter(({ from, kind }) => from !== this.asker && kind !== "escalation")
    if (mail.length > 0) await this.caller.call("ack", { ids: [...new Set(mail.map(({ id }) => id))] })
  }

  /** A `response` that needs an answer continues a task, and does not begin one. */
  private isTask({ from, to, kind, request, room }: Message): boolean {
    return from === this.asker && to.includes(this.asked) && request !== null && kind !== "response" && !room
  }

  /** Newest first. */
  private async *history(filter: Input<"history">): AsyncGenerator<Message> {
    for (let cursor: string | undefined; ; ) {
      const { messages, next } = await this.caller.call("history", { limit: MAX_PAGE_SIZE, ...filter, cursor })
      yield* messages
      if (next === null) return
      cursor = next
    }
  }

  /** The thread from `request` on, oldest first. */
  private async threadSince(request: Message): Promise<Message[]> {
    const mail: Message[] = []
    for await (const message of this.history({ thread: request.thread, limit: PAGE_SIZE })) {
      mail.push(message)
      if (message.id === request.id) break
    }
    return mail.reverse()
  }

  private async snapshotOf(mail: readonly Message[], first: Message): Promise<TaskSnapshot> {
    // Later tasks in the same context are also replies to its first message, but are not part of this task.
    const ownMail = mail.filter((message) => !(message.replyTo === first.id && this.isTask(message)))
    const progress = progressOf(first, ownMail)
    const hasStarted = progress.state === TaskState.TASK_STATE_SUBMITTED && (await this.isDelivered(progress.request))
    return {
      ...progress,
      ...(hasStarted && { state: TaskState.TASK_STATE_WORKING }),
      changedAt: await statusTimeOf(this.caller, progress, ownMail, this.responders(progress.request)),
      id: first.id,
      contextId: await contextIdOf(this.caller, mail.find(({ id }) => id === first.thread) ?? first),
    }
  }

  private async isDelivered(request: Message): Promise<boolean> {
    const { deliveries } = await this.caller.call("show", { id: request.id })
    const asked = this.responders(request)
    return deliveries.some(({ to, state }) => asked.includes(to) && ["delivered", "read", "answered"].includes(state))
  }

  private responders({ standIns = [] }: Message): string[] {
    return [this.asked, ...standIns.map(({ name }) => name)]
  }

  private toA2aMessage(message: Message, { id, contextId }: TaskSnapshot): A2aMessage {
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

function latest(messages: Message[], count: number): Message[] {
  return count > 0 ? messages.slice(-count) : []
}
