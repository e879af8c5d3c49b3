import type { Call, Rule, Seen, Send, TaskCall, TeamPlan } from "../history.js"
import type { Records } from "../records.js"

/** All that is known of one team after a run. */
export interface Evidence {
  plan: TeamPlan
  calls: Call[]
  records: Records
}

export interface Stored {
  seq: number
  id: string
  from: string
  via: string
  kind: string
  priority: string
  /** If it is erased, the text that its receipt was given for. */
  text: string
  replyTo: string | null
  /** The message that its ref passes on. */
  refSeq: number | null
  /** The task that its ref names. */
  task: string | null
  recipients: string[]
  isWithdrawn: boolean
  /** As a whole, or in the words that it quotes. */
  isErased: boolean
}

export interface Logged {
  seq: number
  at: number
  type: string
  actor: string | null
  message: Stored | undefined
  data: ReturnType<typeof JSON.parse>
}

/** A message in the hands of a client. */
export interface Sighting extends Seen {
  member: string
  reader: string
  how: "wait" | "read" | "pull" | "ask"
  at: number
}

export const HUB = "earshot"

export const RANKS = { urgent: 0, high: 1, normal: 2, low: 3 }

/** Names one recipient's copy of a message, or one handover of that copy. */
export function copyOf(id: string, member: string, attempt?: number): string {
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

/** The evidence, with the look-ups that several checks need. It judges nothing. */
export class Case {
  readonly plan: TeamPlan
  readonly calls: Call[]
  readonly records: Records
  readonly messages: Stored[]
  readonly bySeq: Map<number, Stored>
  readonly byId: Map<string, Stored>
  readonly byText: Map<string, Stored[]>
  readonly log: Logged[]
  readonly sends: Send[]
  readonly sendsByText: Map<string, Send[]>
  /** In the order in which they reached the clients. */
  readonly sightings: Sighting[]
  /** The calls about tasks that the hub accepted, without their repeats. */
  readonly taskSteps: TaskCall[]
  /** The copies that the router added to a post after it was sent. */
  readonly passedOn: Set<string>
  private readonly names: Map<number, string>

  constructor({ plan, calls, records }: Evidence) {
    Object.assign(this, { plan, calls, records })
    this.names = new Map(records.members.map(({ id, name }) => [id, name]))
    const deliveries = groupBy(records.deliveries, ({ message }) => message)
    this.sends = [...this.callsOf("send"), ...this.callsOf("ask")]
    const sent = new Map(this.sends.map(({ receipt, text }) => [receipt?.id, text]))
    const everErased = new Set(
      records.events.flatMap(({ type, message }) => (type === "message.erased" ? message : [])),
    )
    const rows = records.messages.map((row) => ({ row, content: JSON.parse(row.content) }))
    this.messages = rows.map(({ row, content: { text, ref, erased = false } }) => ({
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
    this.passedOn = new Set(this.eventsOf("message.passed_on").map(({ message, data }) => copyOf(message.id, data.to)))
    const accepted = this.callsOf("task").filter(({ task }) => task)
    this.taskSteps = [...groupBy(accepted, ({ key }) => key).values()].map(([first]) => first)
    this.sendsByText = groupBy(this.sends, ({ text }) => text)
    const taken = this.callsOf("take").flatMap(({ got = [], member, reader, how, ended }) =>
      got.map((seen) => ({ ...seen, member, reader, how, at: ended })),
    )
    const answers = this.callsOf("ask").flatMap(({ answer, member, text, ended }) =>
      answer ? { ...answer, member, reader: text, how: "ask" as const, at: ended } : [],
    )
    this.sightings = [...taken, ...answers].sort((a, b) => a.at - b.at)
  }

  callsOf<Op extends Call["op"]>(op: Op): (Call & { op: Op })[] {
    return this.calls.filter((call): call is Call & { op: Op } => call.op === op)
  }

  eventsOf(type: string): Logged[] {
    return this.log.filter((event) => event.type === type && event.message)
  }

  nameOf(member: number): string {
    return this.names.get(member) ?? HUB
  }

  /** The call that a member's message came from. */
  sendOf({ text }: Stored): Send | undefined {
    return this.sendsByText.get(text)?.[0]
  }

  /** Who should get a message, going by the plan and not by the hub. The router may choose anyone in the room. */
  addressees(message: Stored): string[] {
    const send = this.sendOf(message)
    if (!send) return message.recipients
    const named = send.to.split(",").flatMap((name) => this.membersCalled(name, send.member))
    const isRouted = send.kind === "request" && named.length === 0
    const chosen = this.roomOf(message).filter(
      (name) => message.recipients.includes(name) && (isRouted || this.passedOn.has(copyOf(message.id, name))),
    )
    return [...named, ...this.copiesOf(send), ...chosen]
  }

  /** The agents in the room that a message was posted in, if it was. A reply stays in the room of its post. */
  roomOf(message: Stored): string[] {
    const { agents, rooms } = this.plan
    const [name] = this.sendOf(this.byId.get(message.replyTo) ?? message)?.to.split(",") ?? []
    return name === "general" ? Object.keys(agents) : (rooms?.[name] ?? [])
  }

  rulesFor(text: string): Rule[] {
    return this.plan.rules?.filter(({ word }) => text.includes(word)) ?? []
  }

  copiesOf({ member, text }: Send): string[] {
    return this.rulesFor(text).flatMap(({ copy }) => (copy && copy !== member ? copy : []))
  }

  /** A rule raises a priority, and never lowers one. */
  priorityOf({ priority = "normal", text }: Send): string {
    const raised = this.rulesFor(text).flatMap((rule) => rule.priority ?? [])
    return [priority, ...raised].sort((a, b) => RANKS[a] - RANKS[b])[0]
  }

  /** Nobody for a room, whose members are sent nothing. */
  private membersCalled(name: string, sender: string): string[] {
    const { agents } = this.plan
    if (name === "human" || name in agents) return [name]
    const everyone = Object.keys(agents)
    const group = name === "all" ? ["human", ...everyone] : everyone.filter((one) => agents[one].includes(name))
    return group.filter((one) => one !== sender)
  }
}
