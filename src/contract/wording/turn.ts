import type { Message } from "../message.js"

/** The last line of a turn's prompt. */
export function describeAnswerTarget(target: Message | null): string {
  if (!target) return "The text with which you end this turn reaches nobody. If there is nothing to do, just end it."
  const recipient = target.room ? `the room ${target.room}` : target.from
  return `The text with which you end this turn goes to ${recipient}, as your answer to ${target.id}.`
}
