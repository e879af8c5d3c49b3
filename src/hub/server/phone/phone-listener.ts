import type { RequestListener, Server } from "node:http"
import type { Phone, PhoneRequest } from "../../../contract/operations/sign-in.js"
import { systemClock as clock, isoTime } from "../../../core/clock.js"
import { SECOND } from "../../../core/duration.js"
import { EarshotError, errorCode } from "../../../core/errors.js"
import type { Log } from "../../../core/log.js"
import { CODE_LIFETIME, COOKIE_LIFETIME } from "../../reports/page/sign-in.js"
import type { PhoneAccess } from "../../team/phone-access.js"
import { closeGracefully, hostAndPort, openServer, portOf, whyNotListening } from "../process/listeners.js"
import { type PhoneAddress, type PhoneRecord, readPhoneFile, writePhoneFile } from "./phone-file.js"

// What the human has asked for is kept in the state folder, and every later hub listens at exactly that address again.
// If it can't, as when the Wi-Fi is not up yet, it keeps trying. It never moves to another address or port by itself:
// the phone wouldn't find it, and it might be on a network that nobody has chosen.

const RETRY_EVERY = 2 * SECOND
/** By then the last phone's cookie has expired, so a listener that was forgotten is of no use to anyone. */
const OPEN_FOR = CODE_LIFETIME + COOKIE_LIFETIME

export class PhoneListener implements PhoneAccess {
  private record: PhoneRecord | null
  private server: Server | null = null
  private problem: string | null = null
  private queue: Promise<unknown> = Promise.resolve()
  private cancelCheck = () => {}
  /** Null before the hub listens, and once it stops. */
  private loadHandler: (() => Promise<RequestListener>) | null = null

  constructor(
    private readonly dir: string,
    private readonly log: Log,
  ) {
    this.record = readPhoneFile(dir)
  }

  get current(): Phone | null {
    const { wanted, problem } = this
    return wanted && describe(wanted, problem)
  }

  private get wanted(): PhoneRecord | null {
    return this.record && this.record.until > clock.now() ? this.record : null
  }

  start(loadHandler: () => Promise<RequestListener>): Promise<void> {
    this.loadHandler = loadHandler
    return this.inTurn(() => this.follow())
  }

  /** Stops listening, and leaves it to the next hub to go on. */
  stop(): Promise<void> {
    this.loadHandler = null
    return this.inTurn(() => this.follow())
  }

  open(request: PhoneRequest): Promise<{ phone: Phone; others: string[] }> {
    return this.inTurn(async () => {
      const { chooseAddress } = await import("./addresses.js")
      const { others, ...address } = chooseAddress(request, this.record)
      const isThere = this.server && address.host === this.record?.host && address.port === this.record.port
      try {
        // A proxy has been told the last port, so only a phone that comes directly can be sent to another.
        const mayMove = request.port === undefined && address.url === null
        const port = isThere ? address.port : await this.moveTo(address, mayMove)
        const record = { ...address, port, until: clock.now() + OPEN_FOR }
        this.save(record)
        return { phone: describe(record, null), others }
      } catch (cause) {
        if (!isThere) await this.hangUp()
        throw cause
      } finally {
        // After a failure, this goes back to the former address.
        await this.follow()
      }
    })
  }

  close(): Promise<Phone | null> {
    return this.inTurn(async () => {
      const { current, wanted } = this
      if (wanted) this.save({ ...wanted, until: 0 })
      await this.follow()
      return current
    })
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work)
    this.queue = result.catch(() => {})
    return result
  }

  private save(record: PhoneRecord): void {
    writePhoneFile(this.dir, record)
    this.record = record
  }

  /** Listens or hangs up, as the record says, and sets the time at which to look again. */
  private async follow(): Promise<void> {
    this.cancelCheck()
    const { wanted } = this
    if (!wanted || !this.loadHandler) return this.hangUp()
    this.problem = this.server ? null : await this.listenAt(wanted).then(() => null, whyNotListening)
    const next = this.server ? wanted.until : clock.now() + RETRY_EVERY
    this.cancelCheck = clock.at(next, () => this.inTurn(() => this.follow()))
  }

  private async moveTo(address: PhoneAddress, mayMove: boolean): Promise<number> {
    await this.hangUp()
    return this.listenAt(address)
      .catch((cause: unknown) =>
        mayMove && errorCode(cause) === "EADDRINUSE" ? this.listenAt({ ...address, port: 0 }) : Promise.reject(cause),
      )
      .catch((cause: unknown) => {
        const where = address.port ? hostAndPort(address.host, address.port) : address.host
        const message = `the hub can't listen on ${where}: ${whyNotListening(cause)}.`
        throw new EarshotError("conflict", message, "Choose another --host or --port.")
      })
  }

  private async listenAt({ host, port }: PhoneAddress): Promise<number> {
    if (!this.loadHandler) throw new Error("it is stopping")
    this.server = await openServer(await this.loadHandler(), { host, port })
    this.log.info({ host, port: portOf(this.server) }, "listening for phones")
    return portOf(this.server)
  }

  private async hangUp(): Promise<void> {
    const { server } = this
    this.server = null
    if (server) await closeGracefully(server)
  }
}

function describe({ host, port, url, until }: PhoneRecord, problem: string | null): Phone {
  const listensOn = hostAndPort(host, port)
  return { url: url ?? new URL(`http://${listensOn}`).origin, listensOn, until: isoTime(until), problem }
}
