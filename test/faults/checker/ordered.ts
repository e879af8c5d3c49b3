import { copyKey, groupBy, type IndexedRun, RANKS, type StoredMessage } from "./evidence.js"

const UNKNOWN = "?"

/** A sender's order holds from its calls to the log, from the log to the deliveries, and from there to the readers. */
export function* ordered(run: IndexedRun): Iterable<string> {
  // `ask` takes its answer out of order, and other mail may overtake that answer meanwhile.
  const isOutOfTurn = ({ replyTo }: StoredMessage) =>
    run.byId.has(replyTo) && run.sendOf(run.byId.get(replyTo))?.op === "ask"
  yield* storedAsCalled(run)
  yield* handedOverInTurn(run, isOutOfTurn)
  yield* seenAsStored(run, isOutOfTurn)
}

function* storedAsCalled(run: IndexedRun): Iterable<string> {
  // Retries are left out, since a retry takes the position of whichever attempt got through.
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

interface QueuedCopy {
  message: StoredMessage
  rank: number
  /** The reader that holds the lease: UNKNOWN if no client saw this delivery, and null if there is no lease. */
  holder: string | null
  isOutOfTurn: boolean
}

interface Position {
  copy: QueuedCopy
  queue: QueuedCopy[]
  lane: Map<string, QueuedCopy[]>
}

/**
 * Replays the log through a model of the inboxes. Each recipient has a pushed and a passive lane, and each lane has a
 * queue for each sender.
 */
function* handedOverInTurn(run: IndexedRun, isOutOfTurn: (message: StoredMessage) => boolean): Iterable<string> {
  const readers = new Map(
    run.observations.map(({ id, member, attempt, reader }) => [copyKey(id, member, attempt), reader]),
  )
  const lanes = new Map<string, Map<string, QueuedCopy[]>>()
  const positions = new Map<string, Position>()
  const left = new Map<string, Position>()
  const dequeue = (name: string) => {
    const position = positions.get(name)
    if (!position) return
    position.queue.splice(position.queue.indexOf(position.copy), 1)
    positions.delete(name)
    left.set(name, position)
  }
  // What a turn that died had read goes back before all that its sender has sent since.
  const bringAgain = (name: string) => {
    const { queue, copy } = left.get(name)
    const later = queue.filter(({ message }) => message.seq > copy.message.seq)
    Object.assign(copy, { holder: null, rank: Math.min(copy.rank, ...later.map(({ rank }) => rank)) })
    queue.splice(queue.length - later.length, 0, copy)
    positions.set(name, left.get(name))
  }

  for (const { type, message, data } of run.log) {
    if (!message) continue
    const name = copyKey(message.id, data.to)
    if (type === "message.sent") {
      for (const { to, mode } of data.deliveries) {
        const lane = getOrCreate(lanes, `${to} ${mode === "passive"}`, () => new Map<string, QueuedCopy[]>())
        const queue = getOrCreate(lane, message.from, () => [])
        const copy = { message, rank: RANKS[message.priority], holder: null, isOutOfTurn: isOutOfTurn(message) }
        // An urgent message raises the rank of its sender's earlier messages too.
        for (let index = queue.length - 1; queue[index]?.rank > copy.rank; index--) queue[index].rank = copy.rank
        queue.push(copy)
        positions.set(copyKey(message.id, to), { copy, queue, lane })
      }
    } else if (type === "message.passed_on") {
      // A post that the router passes on is exempt, since its sender's later mail may have been delivered already.
      const lane = getOrCreate(lanes, `${data.to} false`, () => new Map<string, QueuedCopy[]>())
      const queue = getOrCreate(lane, message.from, () => [])
      const copy = { message, rank: RANKS.low, holder: null, isOutOfTurn: true }
      queue.push(copy)
      positions.set(name, { copy, queue, lane })
    } else if (type === "message.withdrawn") for (const to of message.recipients) dequeue(copyKey(message.id, to))
    else if (type === "message.read" || type === "message.set_aside") dequeue(name)
    else if (type === "message.returned" && positions.has(name)) positions.get(name).copy.holder = null
    else if (data.why === "turn_died" && left.has(name)) bringAgain(name)
    else if (type === "message.delivered" && positions.has(name)) {
      const { copy, queue, lane } = positions.get(name)
      copy.holder = readers.get(copyKey(message.id, data.to, data.attempt)) ?? UNKNOWN
      if (!copy.isOutOfTurn) yield* findOvertaking(name, copy, queue, lane)
    }
  }
}

function* findOvertaking(
  name: string,
  taken: QueuedCopy,
  queue: QueuedCopy[],
  lane: Map<string, QueuedCopy[]>,
): Iterable<string> {
  for (const { message, holder, isOutOfTurn } of queue) {
    if (message === taken.message) break
    if (isOutOfTurn) continue
    if (holder === null) return yield `${name} overtook its sender's earlier ${message.id}`
    if (holder !== taken.holder && holder !== UNKNOWN && taken.holder !== UNKNOWN)
      return yield `${name} was handed over while another reader held its sender's earlier ${message.id}`
  }
  for (const other of lane.values()) {
    const next = other.find(({ holder, isOutOfTurn }) => holder === null && !isOutOfTurn)
    if (other === queue || !next) continue
    const goesFirst = next.rank < taken.rank || (next.rank === taken.rank && next.message.seq < taken.message.seq)
    // A sender's queue is blocked while another reader holds one of its messages.
    const isFreeForReader = ({ holder }: QueuedCopy) =>
      holder === null || (holder === taken.holder && holder !== UNKNOWN)
    if (goesFirst && other.every(isFreeForReader))
      return yield `${name} went before ${next.message.id}, which is more urgent or older`
  }
}

/** A message may be redelivered at any time, so only its first arrival counts. */
function* seenAsStored(run: IndexedRun, isOutOfTurn: (message: StoredMessage) => boolean): Iterable<string> {
  const seen = new Set<string>()
  const latest = new Map<string, StoredMessage & { reader: string }>()
  const setAside = new Set(run.eventsOf("message.set_aside").map(({ message, data }) => copyKey(message.id, data.to)))
  for (const { id, member, how, reader } of run.observations) {
    const [message, name] = [run.byId.get(id), copyKey(id, member)]
    if (!message || isOutOfTurn(message) || run.passedOn.has(name) || seen.has(name)) continue
    seen.add(name)
    const queue = `${message.from} ${member} ${how === "pull"}`
    const before = latest.get(queue)
    // A message that left the queue on its way to a reader no longer blocked the other readers.
    const hadLeftQueue = before?.reader !== reader && (message.isWithdrawn || setAside.has(name))
    if (!(before?.seq > message.seq)) latest.set(queue, { ...message, reader })
    else if (!hadLeftQueue) yield `${member} got ${before.id} before its sender's earlier ${id}`
  }
}

function getOrCreate<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make())
  return map.get(key)
}
