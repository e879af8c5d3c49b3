import { MARK, type Send } from "../history.js"
import type { Random } from "../random.js"
import { type Connection, type Letter, PEEKS, type Team } from "./connection.js"
import { LEAVER } from "./scenario-clients.js"
import { type Cue, RULE_WORDS, textFor } from "./texts.js"

/** It gets nothing that should wake it, so its wait must never end. */
export const SLEEPER = "sleeper"

/** A room that only some agents are in. */
export const OWN_ROOM = "ops"

const PRIORITIES = ["low", "normal", "normal", "normal", "normal", "high", "urgent"]
const WAYS_TO_PEEK = Object.keys(PEEKS) as (keyof typeof PEEKS)[]
const WAYS_TO_MAIL = WAYS_TO_PEEK.filter((how) => how !== "room")

/** Of every 1,000 things that a sender does. */
export const MIX = {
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
  peekAbroad: 3,
}

/** What it does besides, in a team that has rooms and rules. */
export const ROOMS_AND_RULES = {
  post: 10,
  postForOne: 10,
  postInOwnRoom: 6,
  routedPost: 6,
  withdrawnPost: 4,
  copied: 10,
  raised: 10,
  denied: 4,
}

export type Action = keyof typeof MIX | keyof typeof ROOMS_AND_RULES

/** One agent's sending side. */
export class Sender {
  private readonly others: string[]
  private readonly groups: string[]
  private last?: Send

  constructor(
    private readonly me: Connection,
    private readonly human: Connection,
    private readonly teams: Team[],
    private readonly random: Random,
  ) {
    const { agents } = me.team.plan
    this.others = Object.keys(agents).filter((name) => ![me.member, SLEEPER, LEAVER].includes(name))
    this.groups = [...new Set(Object.values(agents).flat())]
  }

  get wasRefused(): boolean {
    return this.last?.error !== undefined
  }

  /** Makes its first call at once, so that actions which aren't awaited still have an order. */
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
        return this.send({ text: textFor("fail") })
      case "passedOn":
        return this.send(this.last?.receipt ? { ref: `message:${this.last.receipt.id}` } : {})
      case "repeated":
      case "keyReused": {
        const letter = this.letter({ key: textFor("read").replace(MARK, "key") })
        await me.send(letter)
        return me.send(action === "repeated" ? letter : { ...letter, text: textFor("read") })
      }
      case "twins": {
        const letter = this.letter()
        return Promise.all([me.send(letter), me.send(letter)])
      }
      case "forged":
        return this.send({ from: "human" })
      case "peek":
        return this.peek(me, me.team)
      case "peekAsHuman":
        return me.team.latest && this.human.peek("show", me.team, me.team.latest)
      case "peekAbroad":
        return this.peek(random.pick([me, this.human]), random.pick(this.teams.filter((team) => team !== me.team)))
      case "post":
        return this.send({ to: "general" })
      case "postForOne":
        return this.send({ to: `general,${random.pick(this.others)}` })
      case "postInOwnRoom":
        return this.showAround(await this.send({ to: OWN_ROOM }))
      case "routedPost":
        // The router may pass it on later. At the lowest priority it then brings no other mail forward.
        return me.send(this.request(random.pick(["answer", "ignore"]), { to: OWN_ROOM, priority: "low" }))
      case "withdrawnPost": {
        const post = await this.send({ to: random.pick(["general", `general,${random.pick(this.others)}`]) })
        await this.withdraw(post)
        return this.showAround(post)
      }
      case "copied":
        return this.send({ text: textFor("read", RULE_WORDS.copy), kind: random.pick(["message", "ingest"]) })
      case "raised":
        return this.send({
          text: textFor("read", RULE_WORDS.raise),
          priority: random.pick(["low", "normal", "urgent"]),
        })
      case "denied":
        return this.send({ text: textFor("read", `${RULE_WORDS.copy} ${RULE_WORDS.deny}`) })
    }
  }

  private letter(more: Partial<Letter> = {}): Letter {
    const { random } = this
    const priority = random.pick(PRIORITIES)
    return { to: random.pick(this.others), kind: "message", priority, text: textFor("read"), ...more }
  }

  private request(cue: Cue, more: Partial<Letter> = {}): Letter {
    const { reply } = this.me.team.plan
    const deadline = this.random.oneIn(2) ? `${this.random.between(reply / 2, reply)}ms` : undefined
    return this.letter({ kind: "request", text: textFor(cue), deadline, ...more })
  }

  private send(more?: Partial<Letter>): Promise<Send> {
    return this.me.send(this.letter(more))
  }

  private withdraw({ receipt }: Send) {
    return receipt && this.me.withdraw(receipt.id)
  }

  /** Has the sleeper, who is in `general` alone and is sent no post, try every way to see one. */
  private showAround(post: Send) {
    const { team } = this.me
    const sleeper = team.connectionOf(SLEEPER)
    return post.receipt && Promise.all(WAYS_TO_PEEK.map((how) => sleeper.peek(how, team, post)))
  }

  private peek(who: Connection, team: Team | undefined) {
    return team?.latest && who.peek(this.random.pick(WAYS_TO_MAIL), team, team.latest)
  }
}
