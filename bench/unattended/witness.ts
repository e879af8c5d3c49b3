import type { AuditEvent, Pending } from "../../src/contract/operations/reports.js"
import type { Reply, Script } from "../../test/clients/harness/model/script.js"
import { LEAD, WORKERS, workersNamedIn } from "./cast.js"
import type { Ledger } from "./ledger.js"
import { mailIn, REMINDER } from "./mail.js"

/** One request to a member's model. */
export interface Exchange {
  latest: string
  /** The model had ended its turn before it. */
  isAfterStop: boolean
}

const ROUTINE = /^message\.(sent|delivered|read)$/

/**
 * Sees the events, the needs-you list and the models' requests. A stall is noticed when an event names its worker and
 * its kind, or a reminder reaches the worker. It is told when a notice that names the worker is in a request to the
 * lead's model, or on the list.
 */
export class Witness {
  readonly events: AuditEvent[] = []
  readonly items: Pending[] = []
  readonly exchanges: Record<string, Exchange[]> = {}
  /** The stalls that the hub found in a member that had none, or one of another kind. */
  readonly unexplained: { at: number; member: string; cause: string }[] = []

  constructor(private readonly ledger: Ledger) {}

  sawEvent(event: AuditEvent): void {
    const { type, actor, data, at } = event
    this.events.push(event)
    if (!ROUTINE.test(type))
      this.ledger.note(`${actor} ${JSON.stringify(data)}`, `event ${type} ${JSON.stringify(data)}`)
    if (type !== "stall.began") return
    const [member, cause] = [String(data.member), String(data.cause)]
    const stalls = WORKERS.flatMap((worker) => this.ledger.stallOf(worker, Date.parse(at)) ?? [])
    const meant = stalls.filter(({ worker, fault }) => fault.kind === cause && [worker, fault.partner].includes(member))
    meant.find(({ worker }) => worker === member)?.notice()
    if (meant.length === 0) this.unexplained.push({ at: Date.now(), member, cause })
  }

  sawItem(item: Pending): void {
    this.items.push(item)
    const about = `${item.from} ${item.summary}`
    this.ledger.note(about, `needs you: ${item.kind} from ${item.from}: ${item.summary}`)
    for (const worker of workersNamedIn(about)) this.ledger.stallOf(worker, Date.parse(item.since))?.tell()
  }

  /** The same model, watched. */
  watching(name: string, script: Script): Script {
    this.exchanges[name] = []
    let last: Reply | undefined
    return async (request) => {
      const { latest } = request
      this.exchanges[name].push({ latest, isAfterStop: Boolean(last && "say" in last) })
      this.sawRequest(name, latest)
      last = await script(request)
      this.ledger.note(`${name} ${JSON.stringify(last)}`, `${name}'s model: ${JSON.stringify(last).slice(0, 150)}`)
      return last
    }
  }

  private sawRequest(name: string, latest: string): void {
    if (REMINDER.test(latest)) {
      this.ledger.note(name, `${name} is reminded`)
      const stall = this.ledger.stallOf(name)
      if (stall?.fault.kind === "stopped") stall.notice()
    }
    for (const { id, from, text } of mailIn(latest)) {
      this.ledger.note(`${name} ${from} ${text}`, `${name} reads ${id} from ${from}: ${text.replaceAll("\n", " / ")}`)
      if (name !== LEAD || from !== "earshot" || /no longer stalled/.test(text)) continue
      const sent = this.events.find(({ type, message }) => type === "message.sent" && message === id)
      for (const worker of workersNamedIn(text)) {
        const stall = this.ledger.stallOf(worker, sent && Date.parse(sent.at))
        if (stall?.fault.partner !== LEAD) stall?.tell()
      }
    }
  }
}
