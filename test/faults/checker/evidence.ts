import type { Call, Rule, SeenMessage, Send, TaskCall, TeamPlan } from "../history.js"
import type { Records } from "../records.js"

/** Everything that is known about one team after a run. */
export interface Evidence {
  plan: TeamPlan
  calls: Call[]
  records: Records
  /** When each fault began and ended. */
  outages: { began: number; ended: number }[]
}

export interface StoredMessage {
  seq: number
  id: string
  from: string
  via: string
  kind: string
  priority: string
  /** For an erased message, the text that was originally sent. */
  text: string
  replyTo: string | null
  /** The `seq` of the message that the ref points to. */
  refSeq: number | null
  /** The task that the ref points to. */
  task: string | null
  recipients: string[]
  /** For a notice of stalls: the members that have stalled. */
  stalled: string[]
  isWithdrawn: boolean
  /** True if the message is erased as a whole, or only in the words that it quotes. */
  isErased: boolean
}

export interface LoggedEvent {
  seq: number
  at: number
  type: string
  actor: string | null
  message: StoredMessage | undefined
  data: ReturnType<typeof JSON.parse>
}

/** A message as a client received it. */
export interface Observation extends SeenMessage {
  member: string
  reader: string
  how: "wait" | "read" | "pull" | "ask"
  at: number
}

export const HUB = "earshot"

export const RANKS = { urgent: 0, high: 1, normal: 2, low: 3 }

/** A readable key for one recipient's copy of a message, or for one delivery attempt of that copy. */
export function copyKey(id: string, member: string, attempt?: number): string {
  return attempt === undefined ? `${id} for ${member}` : `${id} for ${member} (attempt ${attempt})`
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return groups
}

/** The evidence, with the indexes that several invariants need. It checks nothing itself. */
export class IndexedRun {
  readonly plan: TeamPlan
  readonly calls: Call[]
  readonly records: Records
  readonly outages: Evidence["outages"]
  readonly messages: StoredMessage[]
  readonly bySeq: Map<number, StoredMessage>
  readonly byId: Map<string, StoredMessage>
  readonly byText: Map<string, StoredMessage[]>
  readonly log: LoggedEvent[]
  readonly sends: Send[]
  readonly sendsByText: Map<string, Send[]>
  /** Sorted by the time at which the clients received them. */
  readonly observations: Observation[]
  /** The task calls that the hub accepted, without retries. */
  readonly acceptedTaskCalls: TaskCall[]
  /** The copies that the router added to a post after it was sent. */
  readonly passedOn: Set<string>
  private readonly names: Map<number, string>

  constructor({ plan, calls, records, outages }: Evidence) {
    Object.assign(this, { plan, calls, records, outages })
    this.names = new Map(records.members.map(({ id, name }) => [id, name]))
    const deliveries = groupBy(records.deliveries, ({ message }) => message)
    this.sends = [...this.callsOf("send"), ...this.callsOf("ask")]
    const sent = new Map(this.sends.map(({ receipt, text }) => [receipt?.id, text]))
    const everErased = new Set(
      records.events.flatMap(({ type, message }) => (type === "message.erased" ? message : [])),
    )
    const rows = records.messages.map((row) => ({ row, content: JSON.parse(row.content) }))
    this.messages = rows.map(({ row, content: { text, ref, parties = [], erased = false } }) => ({
      seq: row.seq,
      id: row.id,
      from: this.nameOf(row.sender),
      via: row.via,
      kind: row.kind,
      priority: row.priority,
      text: (erased && sent.get(row.id)) || text,
      replyTo: row.reply_to,
      refSeq: row.ref_seq,
      task: ref?.type === "task" ? ref.value : null,
      recipients: (deliveries.get(row.seq) ?? []).map(({ recipient }) => this.nameOf(recipient)),
      stalled: row.via === "hub" && row.kind === "flag" && !ref ? parties.map((id) => this.nameOf(id)) : [],
      isWithdrawn: row.withdrawn === 1,
      isErased: erased || everErased.has(row.seq),
    }))
    this.bySeq = new Map(this.messages.map((message) => [message.seq, message]))
    this.byId = new Map(this.messages.map((message) => [message.id, message]))
    this.byText = groupBy(this.messages, ({ text }) => text)
    this.log = records.events.map(({ seq, at, type, actor_name, message, data }) => ({
      seq,
      at,
      type,
      actor: actor_name,
      message: this.bySeq.get(message),
      data: JSON.parse(data),
    }))
    this.passedOn = new Set(this.eventsOf("message.passed_on").map(({ message, data }) => copyKey(message.id, data.to)))
    const accepted = this.callsOf("task").filter(({ task }) => task)
    this.acceptedTaskCalls = [...groupBy(accepted, ({ key }) => key).values()].map(([first]) => first)
    this.sendsByText = groupBy(this.sends, ({ text }) => text)
    const taken = this.callsOf("take").flatMap(({ got = [], member, reader, how, ended }) =>
      got.map((seen) => ({ ...seen, member, reader, how, at: ended })),
    )
    const answers = this.callsOf("ask").flatMap(({ answer, member, text, ended }) =>
      answer ? { ...answer, member, reader: text, how: "ask" as const, at: ended } : [],
    )
    this.observations = [...taken, ...answers].sort((a, b) => a.at - b.at)
  }

  callsOf<Op extends Call["op"]>(op: Op): (Call & { op: Op })[] {
    return this.calls.filter((call): call is Call & { op: Op } => call.op === op)
  }

  eventsOf(type: string): LoggedEvent[] {
    return this.log.filter((event) => event.type === type && event.message)
  }

  nameOf(member: number): string {
    return this.names.get(member) ?? HUB
  }

  /** The call that sent a message. A system message has none. */
  sendOf({ text }: StoredMessage): Send | undefined {
    return this.sendsByText.get(text)?.[0]
  }

  /** Who should get a message according to the plan, not the hub. The router may choose anyone in the room. */
  expectedRecipients(message: StoredMessage): string[] {
    const send = this.sendOf(message)
    if (!send) return message.recipients
    const named = send.to.split(",").flatMap((name) => this.resolveRecipients(name, send.member))
    const isRouted = send.kind === "request" && named.length === 0
    const chosen = this.roomOf(message).filter(
      (name) => message.recipients.includes(name) && (isRouted || this.passedOn.has(copyKey(message.id, name))),
    )
    return [...named, ...this.copiedByRules(send), ...chosen]
  }

  /** The agents in the room that a message was posted in, or none. A reply stays in the room of its post. */
  roomOf(message: StoredMessage): string[] {
    const { agents, rooms } = this.plan
    const [name] = this.sendOf(this.byId.get(message.replyTo) ?? message)?.to.split(",") ?? []
    return name === "general" ? Object.keys(agents) : (rooms?.[name] ?? [])
  }

  rulesFor(text: string): Rule[] {
    return this.plan.rules?.filter(({ word }) => text.includes(word)) ?? []
  }

  copiedByRules({ member, text }: Send): string[] {
    return this.rulesFor(text).flatMap(({ copy }) => (copy && copy !== member ? copy : []))
  }

  /** A rule raises a priority, and never lowers one. */
  priorityOf({ priority = "normal", text }: Send): string {
    const raised = this.rulesFor(text).flatMap((rule) => rule.priority ?? [])
    return [priority, ...raised].sort((a, b) => RANKS[a] - RANKS[b])[0]
  }

  /** Expands a member or group name. A room expands to nobody, since a post isn't delivered to its members. */
  private resolveRecipients(name: string, sender: string): string[] {
    const { agents } = this.plan
    if (name === "human" || name in agents) return [name]
    const everyone = Object.keys(agents)
    const group = name === "all" ? ["human", ...everyone] : everyone.filter((one) => agents[one].includes(name))
    return group.filter((one) => one !== sender)
  }
}
