import { type Case, copyOf, groupBy, RANKS, type Stored } from "./evidence.js"

const UNKNOWN = "?"

/** The order holds from the sender's calls to the log, from the log to the handovers, and up to the readers. */
export function* ordered(run: Case): Iterable<string> {
  // `ask` takes its answer out of turn, and other mail goes past that answer meanwhile.
  const isOutOfTurn = ({ replyTo }: Stored) => run.byId.has(replyTo) && run.sendOf(run.byId.get(replyTo))?.op === "ask"
  yield* storedAsCalled(run)
  yield* handedOverInTurn(run, isOutOfTurn)
  yield* seenAsStored(run, isOutOfTurn)
}

function* storedAsCalled(run: Case): Iterable<string> {
  // A repeat of a key has the place of the call that got through.
  const sends = run
    .callsOf("send")
    .filter(({ receipt, key, text }) => receipt && (!key || run.sendsByText.get(text).length === 1))
  for (const calls of groupBy(sends, ({ client }) => client).values()) {
    for (const [index, { receipt, member }] of calls.entries()) {
      const before = calls[index - 1]?.receipt
      if (before?.event > receipt.event)
        yield `${member} sent ${before.id} and then ${receipt.id}, but they are stored the other way round`
    }
  }
}

interface Waiting {
  message: Stored
  rank: number
  /** The reader's name, UNKNOWN if no client saw this handover, or null while it is free. */
  holder: string | null
  isOutOfTurn: boolean
}

/** Plays the log through a model of the inboxes: for each recipient and lane, a line for each sender. */
function* handedOverInTurn(run: Case, isOutOfTurn: (message: Stored) => boolean): Iterable<string> {
  const readers = new Map(run.sightings.map(({ id, member, attempt, reader }) => [copyOf(id, member, attempt), reader]))
  const lanes = new Map<string, Map<string, Waiting[]>>()
  const places = new Map<string, { waiting: Waiting; line: Waiting[]; lane: Map<string, Waiting[]> }>()
  const leave = (name: string) => {
    const { line, waiting } = places.get(name) ?? {}
    line?.splice(line.indexOf(waiting), 1)
    places.delete(name)
  }

  for (const { type, message, data } of run.log) {
    if (!message) continue
    const name = copyOf(message.id, data.to)
    if (type === "message.sent") {
      for (const { to, mode } of data.deliveries) {
        const lane = entry(lanes, `${to} ${mode === "passive"}`, () => new Map<string, Waiting[]>())
        const line = entry(lane, message.from, () => [])
        const waiting = { message, rank: RANKS[message.priority], holder: null, isOutOfTurn: isOutOfTurn(message) }
        // An urgent message brings its sender's earlier ones forward with it.
        for (let index = line.length - 1; line[index]?.rank > waiting.rank; index--) line[index].rank = waiting.rank
        line.push(waiting)
        places.set(copyOf(message.id, to), { waiting, line, lane })
      }
    } else if (type === "message.passed_on") {
      // A post that the router passes on joins a line in which its sender's later mail may have gone out already.
      const lane = entry(lanes, `${data.to} false`, () => new Map<string, Waiting[]>())
      const line = entry(lane, message.from, () => [])
      const waiting = { message, rank: RANKS.low, holder: null, isOutOfTurn: true }
      line.push(waiting)
      places.set(name, { waiting, line, lane })
    } else if (type === "message.withdrawn") for (const to of message.recipients) leave(copyOf(message.id, to))
    else if (type === "message.read" || type === "message.set_aside") leave(name)
    else if (type === "message.returned" && places.has(name)) places.get(name).waiting.holder = null
    else if (type === "message.delivered" && places.has(name)) {
      const { waiting, line, lane } = places.get(name)
      waiting.holder = readers.get(copyOf(message.id, data.to, data.attempt)) ?? UNKNOWN
      if (!waiting.isOutOfTurn) yield* overtakings(name, waiting, line, lane)
    }
  }
}

function* overtakings(name: string, taken: Waiting, line: Waiting[], lane: Map<string, Waiting[]>): Iterable<string> {
  for (const { message, holder, isOutOfTurn } of line) {
    if (message === taken.message) break
    if (isOutOfTurn) continue
    if (holder === null) return yield `${name} overtook its sender's earlier ${message.id}`
    if (holder !== taken.holder && holder !== UNKNOWN && taken.holder !== UNKNOWN)
      return yield `${name} was handed over while another reader held its sender's earlier ${message.id}`
  }
  for (const other of lane.values()) {
    const next = other.find(({ holder, isOutOfTurn }) => holder === null && !isOutOfTurn)
    if (other === line || !next) continue
    const goesFirst = next.rank < taken.rank || (next.rank === taken.rank && next.message.seq < taken.message.seq)
    // Nothing comes from a sender of whom another reader holds a message.
    const isFreeForIt = ({ holder }: Waiting) => holder === null || (holder === taken.holder && holder !== UNKNOWN)
    if (goesFirst && other.every(isFreeForIt))
      return yield `${name} went before ${next.message.id}, which is more urgent or older`
  }
}

/** A message may come again at any time, so only its first arrival counts. */
function* seenAsStored(run: Case, isOutOfTurn: (message: Stored) => boolean): Iterable<string> {
  const seen = new Set<string>()
  const latest = new Map<string, Stored & { reader: string }>()
  const setAside = new Set(run.eventsOf("message.set_aside").map(({ message, data }) => copyOf(message.id, data.to)))
  for (const { id, member, how, reader } of run.sightings) {
    const [message, name] = [run.byId.get(id), copyOf(id, member)]
    if (!message || isOutOfTurn(message) || run.passedOn.has(name) || seen.has(name)) continue
    seen.add(name)
    const line = `${message.from} ${member} ${how === "pull"}`
    const before = latest.get(line)
    // One that left the queue while it was on its way to a reader no longer held back the other readers.
    const wasLetGo = before?.reader !== reader && (message.isWithdrawn || setAside.has(name))
    if (!(before?.seq > message.seq)) latest.set(line, { ...message, reader })
    else if (!wasLetGo) yield `${member} got ${before.id} before its sender's earlier ${id}`
  }
}

function entry<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make())
  return map.get(key)
}
