import type { Client, Message } from "../../../src/agent/sdk/index.js"
import type { Cluster } from "../cluster/cluster.js"
import type { Call, Erase, Peek, SeenMessage, Send, Take, TaskCall, TaskList, TeamPlan } from "../history.js"
import { now } from "../history.js"

export type Envelope = Omit<Send, "op" | "member" | "client" | "began">

/** One team's connections, and the history of their calls. */
export class TeamClients {
  readonly calls: Call[] = []
  readonly connections: RecordingClient[] = []
  /** The number of distinct messages that have a receipt. */
  accepted = 0
  /** The latest send that got a receipt. */
  latest?: Send

  constructor(
    readonly plan: TeamPlan,
    private readonly cluster: Cluster,
  ) {}

  /** Connections are spread over the hubs, unless `hub` picks one. */
  async connect(member: string, hub = this.connections.length): Promise<RecordingClient> {
    const client = await this.cluster.connect(this.plan.name, member, hub)
    const connection = new RecordingClient(this, member, this.connections.length, client)
    this.connections.push(connection)
    return connection
  }

  /** The member's first connection. */
  connectionOf(member: string): RecordingClient {
    return this.connections.find((connection) => connection.member === member)
  }
}

/** An SDK client that records its calls in the history. No method throws, since an error is part of the record. */
export class RecordingClient {
  constructor(
    readonly team: TeamClients,
    readonly member: string,
    readonly number: number,
    readonly client: Client,
  ) {}

  async record<Recorded extends Call>(
    request: Partial<Recorded>,
    work: () => Promise<Partial<Recorded>>,
  ): Promise<Recorded> {
    const call = Object.assign(request, { member: this.member, client: this.number, began: now() }) as Recorded
    this.team.calls.push(call)
    try {
      Object.assign(call, await work())
    } catch (cause) {
      call.error = { code: cause.name === "AbortError" ? "aborted" : String(cause.code), message: cause.message }
    }
    call.ended = now()
    return call
  }

  async send(envelope: Envelope): Promise<Send> {
    const { mustWake, ...input } = envelope
    const call = await this.record<Send>({ op: "send", ...envelope }, async () => {
      const { id, event, duplicate } = await this.client.call("send", input as never)
      return { receipt: { id, event, duplicate } }
    })
    if (!call.receipt) return call
    this.team.latest = call
    if (!(call.key && call.receipt.duplicate)) this.team.accepted++
    return call
  }

  ask(envelope: Envelope): Promise<Send> {
    const { to, text, ...options } = envelope
    return this.record<Send>({ op: "ask", ...envelope }, async () => ({
      answer: toSeenMessage(await this.client.ask(to, text, options as never)),
    }))
  }

  take(how: Take["how"], reader: string, limit: number, key?: string): Promise<Take> {
    return this.record<Take>({ op: "take", how, reader, key }, async () => {
      const input = { reader, limit, key, wait: how === "wait", passive: how === "pull" }
      return { got: (await this.client.call("take", input)).messages.map(toSeenMessage) }
    })
  }

  async ack(messages: SeenMessage[]): Promise<void> {
    const ids = messages.map(({ id }) => id)
    if (ids.length === 0) return
    await this.record({ op: "ack", ids }, async () => ({ applied: (await this.client.call("ack", { ids })).ids }))
  }

  async release(messages: SeenMessage[], reader: string, failed: boolean): Promise<void> {
    const ids = messages.map(({ id }) => id)
    if (ids.length === 0) return
    await this.record({ op: "release", ids }, async () => ({
      applied: (await this.client.call("release", { ids, reader, failed })).ids,
    }))
  }

  withdraw(id: string): Promise<Call> {
    return this.record({ op: "withdraw", ids: [id] }, async () => ({
      applied: [(await this.client.call("withdraw", { id })).id],
    }))
  }

  task(verb: TaskCall["verb"], input: TaskCall["input"], key: string): Promise<TaskCall> {
    return this.record<TaskCall>({ op: "task", verb, input, key }, async () => ({
      task: { id: (await this.client.call(`${verb}Task`, { ...input, key } as never)).id },
    }))
  }

  openTasksOf(owner: string): Promise<TaskList> {
    return this.record<TaskList>({ op: "tasks" }, async () => {
      const { tasks } = await this.client.call("tasks", { owner, state: "open" })
      return { tasks: tasks.map(({ id, revises }) => ({ id, revises })) }
    })
  }

  erase(named: Erase["named"], key: string): Promise<Erase> {
    return this.record<Erase>({ op: "erase", named }, async () => ({
      erased: await this.client.call("erase", { ...named, key }),
    }))
  }

  /** Tries to read a message that this member may not be allowed to see. */
  peek(how: keyof typeof PEEKS, team: TeamClients, target: Send): Promise<Peek> {
    return this.record<Peek>({ op: "peek", how, at: { team: team.plan.name, id: target.receipt.id } }, async () => ({
      saw: (await PEEKS[how](this.client, target)).map(({ id, text }) => ({ id, text })),
    }))
  }
}

const limit = 10

export const PEEKS = {
  show: async (client, { receipt }) => [await client.call("show", { id: receipt.id })],
  thread: async (client, { receipt }) => (await client.call("history", { thread: receipt.id, limit })).messages,
  history: async (client, { member }) => (await client.call("history", { member, limit })).messages,
  room: async (client) => (await client.call("history", { member: "general", limit })).messages,
  search: async (client, { text }) => (await client.call("search", { words: text.split(" ").at(-1), limit })).messages,
  audit: async (client) =>
    (await client.call("audit", { limit })).events.flatMap(({ message: id }) => (id ? { id } : [])),
} satisfies Record<string, (client: Client, target: Send) => Promise<{ id: string; text?: string }[]>>

export function toSeenMessage({ id, from, via, kind, text, attempt }: Message): SeenMessage {
  return { id, from, via, kind, text, attempt }
}
