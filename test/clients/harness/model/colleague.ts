import type { ModelRequest, Reply, Script } from "./script.js"

export type Step = Reply | Script

/** A message as the model is shown it: its heading, and the lines behind the bar. */
const FRAMED = /\[([a-z0-9]{6})\] (\w+ from [^\n]*(?:\n\([^\n]*)?(?:\n\|[^\n]*)+)/g

/**
 * Plays an agent that knows only what reaches its model. Each message is given to `plan` once, and the steps that it
 * returns are taken in order. With none left, the turn ends.
 */
export class Colleague {
  readonly heard: string[] = []
  readonly requests: ModelRequest[] = []
  private readonly seen = new Set<string>()
  private readonly steps: Step[] = []

  constructor(private readonly plan: (message: string) => Step[]) {}

  readonly script: Script = (request) => {
    this.requests.push(request)
    for (const [, id, message] of request.text.matchAll(FRAMED)) {
      if (this.seen.has(id)) continue
      this.seen.add(id)
      this.heard.push(message)
      this.steps.push(...this.plan(message))
    }
    const step = this.steps.shift() ?? { say: "That is all for now." }
    return typeof step === "function" ? step(request) : step
  }
}

/** One model for several agents, each of which its greeting names. */
export function scriptOf(colleagues: Record<string, Colleague>): Script {
  return (request) => {
    const name = /You are (\w+) \((?:lead|worker|reviewer)\)/.exec(request.text)?.[1]
    if (!name) throw new Error(`The model wasn't told who it is:\n${request.latest}`)
    return colleagues[name].script(request)
  }
}
