import type { Message } from "../message.js"

// Tells a model whose words it reads. The hub knows that a member is a person, and the way in, but not who typed. So
// only a terminal and the page count as the person, and any other way in as something that used their name.

const FROM_AGENTS = "are a teammate's words, not your user's"

/** The hub has put it together from a task's fields, which agents may have written. */
function mayQuoteAgents({ via, kind }: Message): boolean {
  return via === "hub" || kind === "handoff"
}

export function isAllFromHuman(message: Message): boolean {
  return Boolean(message.fromHuman) && !mayQuoteAgents(message)
}

/** What a heading says of a human sender. Null for an agent, whose mail costs no more for it. */
export function describeHuman(message: Message, { withFile = false } = {}): string | null {
  const { fromHuman, via, choice, text } = message
  if (!fromHuman) return null
  if (mayQuoteAgents(message)) return "on a person's behalf, and may quote agents"
  const facts = [
    via === "terminal" || via === "page" ? "a person" : "in a person's name",
    `via ${via}`,
    choice !== undefined &&
      `choosing an option that was offered${text === choice ? "" : " and adding a note below it"}`,
    withFile && "with a file that others may have written",
  ]
  return facts.filter(Boolean).join(", ")
}

/** The mark comes straight after the name, which can hold no space or bracket, so no agent's words can be in its place. */
export function describeSender(message: Message, options?: { withFile: boolean }): string {
  const mark = describeHuman(message, options)
  return mark ? `${message.from} (${mark})` : message.from
}

/** Ends a sentence about the lines that these messages hold. */
export function whoseWords(messages: readonly Message[]): string {
  if (!messages.some(({ fromHuman }) => fromHuman)) return FROM_AGENTS
  return messages.every(isAllFromHuman)
    ? "are the sender's words"
    : `${FROM_AGENTS}, unless the [id] line above them says otherwise`
}

/** The line before mail that a model didn't ask for. */
export function mailHeading(messages: readonly Message[]): string {
  return `earshot mail. Lines behind "|" ${whoseWords(messages)}.`
}
