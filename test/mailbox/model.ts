// The mailbox as docs/messages.md and docs/promises.md describe it, in lists and with nothing of the product's code.

export const LEASE = 60_000
const PRIORITIES = ["low", "normal", "high", "urgent"]
const MODES = { message: "wake", request: "wake", response: "wake", heads_up: "quiet", ingest: "passive" }
const HUB = "earshot"

export class Mailboxes {
  now = 0
  messages = []
  /** Each message once for each recipient, oldest first. */
  copies = []

  send({ from, to, kind, priority, deadline }) {
    const mode = MODES[kind] === "quiet" && priority === "urgent" ? "wake" : MODES[kind]
    const request = kind === "request" ? { state: "open", due: this.now + deadline } : null
    return this.store({ name: `m${this.messages.length}`, from, to, kind, priority, request }, mode)
  }

  /** What a member has not confirmed, in the order in which it would be handed over. */
  queue(to, { passive }) {
    return this.copies
      .filter((copy) => copy.to === to && copy.outcome === null && (copy.mode === "passive") === passive)
      .sort((a, b) => b.urgency - a.urgency)
  }

  inbox(to) {
    return [...this.queue(to, { passive: false }), ...this.queue(to, { passive: true })]
  }

  take(to, { reader, limit, passive }) {
    const queue = this.queue(to, { passive })
    const busySenders = queue.filter(({ holder }) => holder && holder !== reader).map(({ message }) => message.from)
    const taken = []
    for (const copy of queue.filter(({ holder, message }) => !holder && !busySenders.includes(message.from))) {
      const goesAlone = copy.failures >= 3
      if (taken.length === limit || (goesAlone && taken.length > 0)) break
      taken.push(Object.assign(copy, { holder: reader, until: this.now + LEASE, attempts: copy.attempts + 1 }))
      if (goesAlone) break
    }
    return taken
  }

  // The next three methods return whether they changed anything.

  ack(copy) {
    return this.end(copy, "read")
  }

  extend(copy, { reader }) {
    if (copy.holder !== reader) return false
    copy.until = this.now + LEASE
    return true
  }

  release(copy, { reader, failed }) {
    if (copy.holder !== reader) return false
    copy.holder = null
    if (failed && ++copy.failures === 5) this.end(copy, "set_aside")
    return true
  }

  withdraw(message) {
    if (message.isWithdrawn) return
    message.isWithdrawn = true
    if (["open", "timed_out"].includes(message.request?.state)) message.request.state = "withdrawn"
    for (const copy of this.copiesOf(message)) this.end(copy, "withdrawn")
  }

  /** Whoever may have seen a message gets a notice in that message's mode, but no wake if its replacement wakes them. */
  tellReaders(message, { isReplaced }) {
    for (const { to, mode, attempts, outcome, hasAnswered } of this.copiesOf(message)) {
      if (attempts === 0 && outcome !== "read" && !hasAnswered) continue
      const notice = { name: `heads_up about ${message.name}`, from: HUB, to: [to], priority: message.priority }
      this.store(notice, isReplaced && mode === "wake" ? "quiet" : mode)
    }
  }

  answer(copy) {
    const { from, request } = copy.message
    const answer = this.send({ from: copy.to, to: [from], kind: "response", priority: "normal" })
    copy.hasAnswered = true
    if (!copy.holder) this.end(copy, "read")
    if (request.state === "answered") return answer
    request.state = "answered"
    for (const other of this.copiesOf(copy.message)) if (stateOf(other) === "queued") other.mode = "quiet"
    return answer
  }

  pass(time) {
    this.now += time
    for (const copy of this.copies)
      if (copy.holder && copy.until <= this.now) this.release(copy, { reader: copy.holder, failed: true })
    const overdue = this.messages.filter(({ request }) => request?.state === "open" && request.due <= this.now)
    for (const { name, from, request } of overdue.sort((a, b) => a.request.due - b.request.due)) {
      request.state = "timed_out"
      this.store({ name: `flag about ${name}`, from: HUB, to: [from], priority: "normal" }, "wake")
    }
  }

  copiesOf(message) {
    return this.copies.filter((copy) => copy.message === message)
  }

  private store(message, mode) {
    const urgency = PRIORITIES.indexOf(message.priority)
    for (const to of message.to) {
      for (const earlier of this.queue(to, { passive: mode === "passive" }))
        if (earlier.message.from === message.from) earlier.urgency = Math.max(earlier.urgency, urgency)
      this.copies.push({ message, to, mode, urgency, attempts: 0, failures: 0, holder: null, outcome: null })
    }
    if (message.from !== HUB) this.messages.push(message)
    return message
  }

  private end(copy, outcome) {
    if (copy.outcome !== null) return false
    Object.assign(copy, { outcome, holder: null })
    return true
  }
}

export function stateOf({ hasAnswered, outcome, holder }) {
  return hasAnswered ? "answered" : (outcome ?? (holder ? "delivered" : "queued"))
}
