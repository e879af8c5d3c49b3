import { isInterim, KINDS, type Kind } from "../../contract/kinds.js"
import type { Message } from "../../contract/message.js"
import type { Caller, Input } from "../../contract/operations.js"
import { errorCode } from "../../core/errors.js"
import { uniqueKey } from "../../core/ids.js"
import { HUB } from "../../core/names.js"
import type { AccountContext } from "./gateway-api.js"
import { describeFault } from "./wording.js"

/** Another turn would be refused as well. A request then times out, and the human hears of it. */
const NOT_WORTH_A_TURN = ["denied", "forbidden", "retired"]

/** What goes back to where one message came from. */
export class Replies {
  constructor(
    private readonly caller: Caller,
    private readonly message: Message,
    private readonly log: AccountContext["log"],
  ) {}

  /** False if a request got a bare acknowledgement, and so still needs its answer. */
  async answer(text: string, me: string): Promise<boolean> {
    const acknowledgements = async () =>
      this.message.requiresResponse ? (await this.repliesBy(me)).filter((one) => one.acknowledgement).length : 0
    const earlier = await acknowledgements()
    // Each of those has spent a key.
    await this.send(`answer ${earlier}`, { text, kind: (await this.needsNoWake()) ? "status_update" : undefined })
    return (await acknowledgements()) === earlier || this.wasAnsweredBy(me)
  }

  async refuse(): Promise<void> {
    if (this.message.requiresResponse)
      await this.send("refusal", { kind: "rejection", text: "I take no mail from you." })
  }

  /** A word that wakes nobody and leaves a request open, once for each `purpose`. Losing one does no harm. */
  async tell(text: string, purpose = uniqueKey()): Promise<void> {
    await this.send(purpose, { kind: "status_update", text }).catch(() => {})
  }

  /** By an earlier attempt, or with the `message` tool. */
  async wasAnsweredBy(me: string): Promise<boolean> {
    return (await this.repliesBy(me)).some((reply) => !reply.withdrawn && !isInterim(reply.kind, reply))
  }

  private async repliesBy(me: string): Promise<Message[]> {
    const { messages } = await this.caller.call("history", { thread: this.message.thread })
    return messages.filter(({ from, replyTo }) => from === me && replyTo === this.message.id)
  }

  /** OpenClaw replies to everything, so two agents would comment on each other until the chain limit stopped them. */
  private async needsNoWake(): Promise<boolean> {
    const { from, kind, requiresResponse } = this.message
    const isLastWord = ["response", "approval", "rejection"].includes(kind) || KINDS[kind as Kind]?.mode === "quiet"
    if (requiresResponse || !isLastWord) return false
    const { members } = await this.caller.call("status", {})
    return !members.some(({ name, human }) => name === from && human)
  }

  private async send(purpose: string, envelope: Input<"send">): Promise<void> {
    const { id, from, requiresResponse } = this.message
    // Nobody reads a reply to one of the hub's notices.
    if (from === HUB && !requiresResponse) return
    try {
      await this.caller.call("send", { ...envelope, replyTo: id, key: `openclaw:${id}:${purpose}` })
    } catch (cause) {
      // An earlier attempt has sent it, in other words.
      if (errorCode(cause) === "key_reused") return
      if (!NOT_WORTH_A_TURN.includes(errorCode(cause))) throw cause
      this.log?.warn(`the reply to ${id} was refused: ${describeFault(cause)}`)
    }
  }
}
