import type { LanguageModelUsage } from "ai"
import type { Tokens } from "../../contract/usage.js"
import { countsIn, reportedTokens } from "../../shared/clients/usage/reader.js"

/** What a hosted agent says it has spent. */
export interface ReportedSpending {
  tokens: Tokens | null
  isWholeTurn?: boolean
  /** It has spent more than this. */
  isPartial?: boolean
}

/** The AI SDK's input includes the cache, and its output the reasoning, whatever the API. */
export function spendingOfModel(usage: LanguageModelUsage): ReportedSpending {
  const count = countsIn(usage)
  const cached = count("inputTokenDetails", "cacheReadTokens")
  return { tokens: reportedTokens({ input: count("inputTokens") - cached, cached, output: count("outputTokens") }) }
}

/** ACP's kinds of tokens should not overlap, but some agents' do. Their total shows which. */
export function spendingOfAcp(usage: unknown): ReportedSpending {
  const count = countsIn(usage)
  const [input, output, thought] = [count("inputTokens"), count("outputTokens"), count("thoughtTokens")]
  const [cached, written] = [count("cachedReadTokens"), count("cachedWriteTokens")]
  const beyond = count("totalTokens") - input - output
  const isCacheInInput = beyond === 0 || (beyond === thought && beyond !== cached + written)
  const isThoughtInOutput = cached + written > 0 && beyond === cached + written
  const tokens = reportedTokens({
    input: isCacheInInput ? input - cached : input + written,
    cached,
    output: isThoughtInOutput ? output : output + thought,
  })
  return { tokens, isWholeTurn: true }
}
