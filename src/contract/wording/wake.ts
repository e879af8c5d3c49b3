import { shortId } from "../../core/ids.js"

// What earshot itself says to a model. Every character here is paid for in every session.

const WAKE_TEXT = /earshot: you have mail \(wake [a-z0-9]{6}\)\. If it is not shown here, call msg_read\./

/** Each is unique, because a client may drop a repeated text. It never holds a sender's words. */
export function newWakeText(): string {
  return `earshot: you have mail (wake ${shortId()}). If it is not shown here, call msg_read.`
}

/** A client may wrap a wake in tags of its own. A prompt that merely quotes one is the human's. */
export function isWakeText(prompt: unknown): boolean {
  if (typeof prompt !== "string" || !WAKE_TEXT.test(prompt)) return false
  return prompt.replace(WAKE_TEXT, "").trim() === "" || /^\s*<(task-notification|system-reminder)>/.test(prompt)
}
