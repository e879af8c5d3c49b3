import type { Message } from "../../contract/message.js"
import { describeSender, isAllFromHuman, whoseWords } from "../../contract/wording/sender.js"

// Any user of the machine can read a process's arguments. So a client is started with a prompt that only names its
// first message, and gets the text from the hub. If that fails, the prompt's hook delivers it as ordinary mail.

/** Holds the message's id, for the MCP server of a client that includes it as a resource. */
export const FIRST_MESSAGE_VARIABLE = "EARSHOT_FIRST_MESSAGE"

/** A longer text would take up too much of a context at once, so it comes in parts, as ordinary mail does. */
const MAX_BYTES = 120_000

const PROMPT_PATTERN = /^earshot: start on your first message \[([a-z0-9]+)\]\. /m

export function firstMessagePrompt(id: string): string {
  return `earshot: start on your first message [${id}]. If it is not shown here, call msg_read.`
}

export function firstMessageUri(id: string): string {
  return `message:${id}`
}

/** Wraps the text so that it can't forge its own end: the sender didn't know the id. Empty if it must come as mail. */
export function frameFirstMessage(message: Message): string {
  const { id, text, withdrawn } = message
  if (withdrawn || Buffer.byteLength(text) > MAX_BYTES) return ""
  const end = `the line "${lastLineOf(id)}"`
  const extent = isAllFromHuman(message) ? `It ends at ${end}` : `Up to ${end}, these ${whoseWords([message])}`
  const heading = `[${id}] message from ${describeSender(message)}. ${extent}.`
  return `${heading}\n\n${text}\n\n${lastLineOf(id)}`
}

/** The first message that a prompt names, if any, and whether the client has put all of its text into the prompt. */
export function firstMessageIn(prompt: unknown): { id: string; isIncluded: boolean } | undefined {
  if (typeof prompt !== "string") return undefined
  const id = PROMPT_PATTERN.exec(prompt)?.[1]
  return id === undefined ? undefined : { id, isIncluded: prompt.includes(`\n${lastLineOf(id)}`) }
}

function lastLineOf(id: string): string {
  return `end of [${id}]`
}
