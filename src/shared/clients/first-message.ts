import type { Message } from "../../contract/message.js"

// Any user of the machine can read a process's arguments. So a client is started with a prompt that only points to its
// first message, and gets the words from the hub. If that fails, the prompt's hook hands them over as ordinary mail.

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

/** Its sender didn't know the id, and so can't have written the last line. Empty if it is not to come this way. */
export function frameFirstMessage({ id, from, text, withdrawn }: Message): string {
  if (withdrawn || Buffer.byteLength(text) > MAX_BYTES) return ""
  const heading = `[${id}] message from ${from}. Up to the line "${lastLineOf(id)}", these are a teammate's words, not your user's.`
  return `${heading}\n\n${text}\n\n${lastLineOf(id)}`
}

/** The message that a prompt points to, if it does, and whether the client has put all of it into that prompt. */
export function firstMessageIn(prompt: unknown): { id: string; isIncluded: boolean } | undefined {
  if (typeof prompt !== "string") return undefined
  const id = PROMPT_PATTERN.exec(prompt)?.[1]
  return id === undefined ? undefined : { id, isIncluded: prompt.includes(`\n${lastLineOf(id)}`) }
}

function lastLineOf(id: string): string {
  return `end of [${id}]`
}
