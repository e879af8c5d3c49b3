import { CANARY, type Send } from "../history.js"
import type { Random } from "../random.js"
import { type Envelope, PEEKS, type RecordingClient, type TeamClients } from "./recording-client.js"
import { LEAVER } from "./scenario-clients.js"
import { messageText, type ReaderInstruction, RULE_WORDS } from "./texts.js"

/** A member that is sent nothing that wakes, so its wait must never end. */
export const SLEEPER = "sleeper"

/** A room that only some agents are in. */
export const PRIVATE_ROOM = "ops"

const PRIORITIES = ["low", "normal", "normal", "normal", "normal", "high", "urgent"]
const PEEK_METHODS = Object.keys(PEEKS) as (keyof typeof PEEKS)[]
const DIRECT_PEEK_METHODS = PEEK_METHODS.filter((how) => how !== "room")

/** The weight of each action, out of 1,000. */
export const ACTION_WEIGHTS = {
  direct: 791,
  quiet: 60,
  passive: 50,
  passiveToSleeper: 5,
  group: 20,
  broadcast: 2,
  answered: 20,
  asked: 3,
  ignored: 5,
  withdrawn: 5,
  withdrawnRequest: 5,
  poison: 1,
  passedOn: 3,
  repeated: 5,
  keyReused: 3,
  twins: 3,
  forged: 2,
  peek: 12,
  peekAsHuman: 2,
  peekOtherTeam: 3,
}

/** Further actions, for a team that has rooms and rules. */
export const ROOM_AND_RULE_WEIGHTS = {
  post: 10,
  postForOne: 10,
  postInOwnRoom: 6,
  routedPost: 6,
  withdrawnPost: 4,
  copied: 10,
  raised: 10,
  denied: 4,
}

export type Action = keyof typeof ACTION_WEIGHTS | keyof typeof ROOM_AND_RULE_WEIGHTS

/** One agent's sending side. */
export class Sender {
  private readonly others: string[]
  private readonly groups: string[]
  private last?: Send

  constructor(
    private readonly me: RecordingClient,
    private readonly human: RecordingClient,
    private readonly teams: TeamClients[],
    private readonly random: Random,
  ) {
    const { agents } = me.team.plan
    this.others = Object.keys(agents).filter((name) => ![me.member, SLEEPER, LEAVER].includes(name))
    this.groups = [...new Set(Object.values(agents).flat())]
  }

  get wasRefused(): boolean {
    return this.last?.error !== undefined
  }

  /** Makes its first call synchronously, so that actions that aren't awaited still have a defined order. */
  async do(action: Action): Promise<unknown> {
    const { me, random } = this
    switch (action) {
      case "direct":
        this.last = await this.send()
        return
      case "quiet":
        return this.send({ kind: "heads_up" })
      case "passive":
        return this.send({ kind: "ingest" })
      case "passiveToSleeper":
        return this.send({ kind: "ingest", to: SLEEPER, priority: "urgent" })
      case "group":
        return this.send({ to: random.pick(this.groups) })
      case "broadcast":
        return this.send({ to: "all", kind: random.pick(["ingest", "heads_up"]), priority: "normal" })
      case "answered":
        return me.send(this.request("answer", random.oneIn(4) ? { to: random.pick(this.groups) } : {}))
      case "asked":
        return me.ask(this.request(random.oneIn(4) ? "ignore" : "answer"))
      case "ignored":
        return me.send(this.request("ignore"))
      case "withdrawn":
        return this.withdraw(await this.send())
      case "withdrawnRequest":
        return this.withdraw(await me.send(this.request("ignore")))
      case "poison":
        return this.send({ text: messageText("fail") })
      case "passedOn":
        return this.send(this.last?.receipt ? { ref: `message:${this.last.receipt.id}` } : {})
      case "repeated":
      case "keyReused": {
        const envelope = this.envelope({ key: messageText("read").replace(CANARY, "key") })
        await me.send(envelope)
        return me.send(action === "repeated" ? envelope : { ...envelope, text: messageText("read") })
      }
      case "twins": {
        const envelope = this.envelope()
        return Promise.all([me.send(envelope), me.send(envelope)])
      }
      case "forged":
        return this.send({ from: "human" })
      case "peek":
        return this.peek(me, me.team)
      case "peekAsHuman":
        return me.team.latest && this.human.peek("show", me.team, me.team.latest)
      case "peekOtherTeam":
        return this.peek(random.pick([me, this.human]), random.pick(this.teams.filter((team) => team !== me.team)))
      case "post":
        return this.send({ to: "general" })
      case "postForOne":
        return this.send({ to: `general,${random.pick(this.others)}` })
      case "postInOwnRoom":
        return this.peekAsOutsider(await this.send({ to: PRIVATE_ROOM }))
      case "routedPost":
        // The router may pass the post on later. At the lowest priority, it then can't pull other mail forward.
        return me.send(this.request(random.pick(["answer", "ignore"]), { to: PRIVATE_ROOM, priority: "low" }))
      case "withdrawnPost": {
        const post = await this.send({ to: random.pick(["general", `general,${random.pick(this.others)}`]) })
        await this.withdraw(post)
        return this.peekAsOutsider(post)
      }
      case "copied":
        return this.send({ text: messageText("read", RULE_WORDS.copy), kind: random.pick(["message", "ingest"]) })
      case "raised":
        return this.send({
          text: messageText("read", RULE_WORDS.raise),
          priority: random.pick(["low", "normal", "urgent"]),
        })
      case "denied":
        return this.send({ text: messageText("read", `${RULE_WORDS.copy} ${RULE_WORDS.deny}`) })
    }
  }

  private envelope(more: Partial<Envelope> = {}): Envelope {
    const { random } = this
    const priority = random.pick(PRIORITIES)
    return { to: random.pick(this.others), kind: "message", priority, text: messageText("read"), ...more }
  }

  private request(instruction: ReaderInstruction, more: Partial<Envelope> = {}): Envelope {
    const { reply } = this.me.team.plan
    const deadline = this.random.oneIn(2) ? `${this.random.between(reply / 2, reply)}ms` : undefined
    return this.envelope({ kind: "request", text: messageText(instruction), deadline, ...more })
  }

  private send(more?: Partial<Envelope>): Promise<Send> {
    return this.me.send(this.envelope(more))
  }

  private withdraw({ receipt }: Send) {
    return receipt && this.me.withdraw(receipt.id)
  }

  /** The sleeper, who is only in `general` and is sent no post, tries every way to read this post. */
  private peekAsOutsider(post: Send) {
    const { team } = this.me
    const sleeper = team.connectionOf(SLEEPER)
    return post.receipt && Promise.all(PEEK_METHODS.map((how) => sleeper.peek(how, team, post)))
  }

  private peek(who: RecordingClient, team: TeamClients | undefined) {
    return team?.latest && who.peek(this.random.pick(DIRECT_PEEK_METHODS), team, team.latest)
  }
}
