import { counted, truncate } from "../../core/text.js"
import { endDelivery } from "../mail/deliveries.js"
import { loadMessage } from "../mail/messages.js"
import { isUnanswered } from "../mail/requests.js"
import { withdrawMessage } from "../mail/withdraw.js"
import { updateOpenTurn } from "../turns/engine.js"
import type { HostedTurn } from "./driver.js"

const MAX_DETAILS_LENGTH = 20_000
const YES = /^(y|yes|ok|okay|allow|allowed|approve|approved)[.!]?$/i

interface Question {
  subject: string
  text: string
  options: string[]
  /** The option that a plain yes or an approval stands for. */
  yes: string
  patience: number
}

/**
 * Asks the humans in the member's name, as an ordinary request, while the turn's timeout stands still. Returns the
 * option that they chose, or "" if their answer chose none. Throws if none comes, and then takes the request back.
 */
export function askHumans(turn: HostedTurn, question: Question, cancelled: AbortSignal): Promise<string> {
  const { member } = turn
  const { yes, patience, ...content } = question
  return turn.untimed(async () => {
    const { id, event: seq } = await turn.change(async (change) => {
      const { roster } = change
      const to = roster.humans.map(({ name }) => name)
      const receipt = await change.sendMessage(
        { ...change, speaker: roster.get(member), via: "hub" },
        { to, kind: "request", priority: "high", ...content, tags: ["permission"] },
      )
      await updateOpenTurn(change, turn, ({ asking }) => ({ asking: [...asking, receipt.event] }))
      return receipt
    })
    try {
      const signal = AbortSignal.any([turn.signal, cancelled])
      const { choice, kind, text } = await turn.caller.call(
        "answer",
        { id, wait: patience, reader: turn.id },
        { signal },
      )
      if (kind === "rejection") return ""
      return choice ?? (kind === "approval" || YES.test(text.trim()) ? yes : "")
    } finally {
      await turn.change(async (change) => {
        const { tx, roster } = change
        const request = await loadMessage(tx, seq)
        if (isUnanswered(request)) await withdrawMessage(change, request, roster.get(member))
        // The human's answer has had its effect, and must not start a turn of its own.
        if (request.answer !== null) await endDelivery(tx, { message: request.answer, recipient: member }, "read")
        await updateOpenTurn(change, turn, ({ asking }) => ({ asking: asking.filter((one) => one !== seq) }))
      })
    }
  })
}

/** An agent's words as paragraphs of a question. The page shows Markdown, in which a command or a link could hide. */
export function fenced(words: string): string[] {
  if (!words) return []
  const shown = truncate(words, MAX_DETAILS_LENGTH)
  const fence = "`".repeat(Math.max(3, ...(shown.match(/`+/g) ?? []).map(({ length }) => length + 1)))
  const rest = words.length - shown.length
  return [
    `${fence}\n${shown}\n${fence}`,
    ...(rest > 0 ? [`${counted(rest, "more character")} of it can't be shown.`] : []),
  ]
}
