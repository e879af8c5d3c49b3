import type { Tokens } from "../../../contract/usage.js"
import { countsIn, type ModelRequest } from "../../../shared/clients/usage/reader.js"
import { spendingOfAcp } from "../../usage/hosted-tokens.js"
import { mapTokens } from "../../usage/rows.js"
import type { AcpTurn } from "../driver.js"
import type { Reply } from "./acp-reply.js"

/** Adds up what the prompts of one turn have cost, and knows whether the sum lacks something. */
export class Spending {
  private readonly parts: Tokens[] = []
  private isPartial = false
  /** Tokens that are known to be spent, though not of which kind. */
  private unsorted = 0

  addRequests(requests: readonly ModelRequest[]): void {
    for (const { tokens } of requests) this.add(tokens)
  }

  /** `usage` is not part of the protocol yet, but agents send it. A prompt that fails has none. */
  addReported(usage: unknown, reply: Reply): void {
    const { tokens } = spendingOfAcp(usage)
    this.add(tokens)
    // After a tool call, the model has read its context twice or more. Some agents report only the last time.
    const isLastOnly = tokens && reply.calls.size > 0 && tokens.input + tokens.cached <= (reply.context?.used ?? 0)
    if (tokens && !isLastOnly) return
    this.isPartial = true
    this.unsorted += Math.max(reply.leastTokens, countsIn(usage)("totalTokens"), totalOf(tokens)) - totalOf(tokens)
  }

  async record(turn: AcpTurn): Promise<void> {
    const { parts, isPartial } = this
    const tokens = parts.length > 0 ? mapTokens((kind) => parts.reduce((sum, part) => sum + part[kind], 0)) : null
    if (tokens || isPartial) await turn.spend(totalOf(tokens) + this.unsorted, { tokens, isWholeTurn: true, isPartial })
  }

  private add(tokens: Tokens | null): void {
    if (tokens) this.parts.push(tokens)
    else this.isPartial = true
  }
}

function totalOf(tokens: Tokens | null): number {
  return tokens ? tokens.input + tokens.cached + tokens.output : 0
}
