import { setTimeout as delay } from "node:timers/promises"
import type { Client } from "../../agent/sdk/client.js"
import { messageSent } from "../../contract/events/mail.js"
import type { Message } from "../../contract/message.js"
import type { AuditEvent } from "../../contract/operations/reports.js"
import { EarshotError } from "../../core/errors.js"
import { isAtTerminal, print } from "../helpers/terminal.js"
import { viewMessage } from "../views/message.js"

const READING_PAUSE = 700

/** Plays the human, and prints every message in the order in which it was sent. */
export class Narrator {
  readonly messages: Message[] = []

  private constructor(
    readonly human: Client,
    private readonly events: AsyncIterator<AuditEvent>,
    private readonly isSilent: boolean,
  ) {}

  static async open(
    human: Client,
    { isSilent, signal }: { isSilent: boolean; signal: AbortSignal },
  ): Promise<Narrator> {
    const { cursor } = await human.call("audit", { limit: 1 })
    return new Narrator(human, human.events({ after: cursor, signal })[Symbol.asyncIterator](), isSilent)
  }

  async say(text: string): Promise<void> {
    if (this.isSilent) return
    await print(`${text}\n`)
    if (isAtTerminal()) await delay(READING_PAUSE)
  }

  /** Resolves with the first message that fits, and waits for it if need be. */
  async until(fits: (message: Message) => boolean): Promise<Message> {
    for (;;) {
      const found = this.messages.find(fits)
      if (found) return found
      const next = await this.next()
      if (!next) throw new EarshotError("wait_over", "the demo was ended.")
      this.messages.push(next)
    }
  }

  async printRemaining(): Promise<void> {
    while (await this.next());
  }

  private async next(): Promise<Message | null> {
    for (let event = await this.events.next(); !event.done; event = await this.events.next()) {
      if (event.value.type !== messageSent.name) continue
      const message = await this.human.call("show", { id: event.value.message ?? "" })
      // The request's state is hidden: the agents are faster than the reader, so it would give the outcome away.
      const isQuiet = message.deliveries.every(({ mode }) => mode === "quiet")
      await this.say(viewMessage({ ...message, request: null }, { remark: isQuiet ? "wakes nobody" : undefined }))
      return message
    }
    return null
  }
}
