import type { Message } from "../../contract/message.js"

/** A message that gets a turn, and the quiet ones that ride along with it. */
export interface Handful {
  message: Message
  quiet: Message[]
}

/** Keeps the order of `messages`. With `hasMore`, a wake message may stand behind a whole page of quiet ones. */
export function handfulsOf(
  messages: readonly Message[],
  wakes: (message: Message) => boolean,
  hasMore: boolean,
): Handful[] {
  const handfuls: Handful[] = []
  const quiet: Message[] = []
  for (const message of messages) {
    if (wakes(message)) handfuls.push({ message, quiet: quiet.splice(0) })
    else quiet.push(message)
  }
  handfuls.at(-1)?.quiet.push(...quiet.splice(0))
  const newest = hasMore ? quiet.pop() : undefined
  return newest ? [{ message: newest, quiet }] : handfuls
}
