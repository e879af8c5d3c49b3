import type { Call, Seen, Send, TeamPlan } from "../history.js"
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
  text: string
  replyTo: string | null
  /** The message that its ref passes on. */
  refSeq: number | null
  recipients: string[]
  isWithdrawn: boolean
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
  private readonly names: Map<number, string>

  constructor({ plan, calls, records }: Evidence) {
    Object.assign(this, { plan, calls, records })
    this.names = new Map(records.members.map(({ id, name }) => [id, name]))
    const deliveries = groupBy(records.deliveries, ({ message }) => message)
    this.messages = records.messages.map((row) => ({
      seq: row.seq,
      id: row.id,
      from: this.nameOf(row.sender),
      via: row.via,
      kind: row.kind,
      priority: row.priority,
      text: JSON.parse(row.content).text,
      replyTo: row.reply_to,
      refSeq: row.ref_seq,
      recipients: (deliveries.get(row.seq) ?? []).map(({ recipient }) => this.nameOf(recipient)),
      isWithdrawn: row.withdrawn === 1,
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
    this.sends = [...this.callsOf("send"), ...this.callsOf("ask")]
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

  /** Who should get a message, going by the plan and not by the hub. */
  addressees({ member, to }: Send): string[] {
    const { agents } = this.plan
    if (to === "human" || to in agents) return [to]
    const group =
      to === "all" ? ["human", ...Object.keys(agents)] : Object.keys(agents).filter((name) => agents[name].includes(to))
    return group.filter((name) => name !== member)
  }
}
