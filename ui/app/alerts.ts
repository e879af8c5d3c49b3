import { MINUTE } from "../../src/core/duration.js"
import { oneLine } from "../../src/core/text.js"
import type { Entry } from "../api/types.js"
import { isSaid, isStatusLine } from "../features/messages/kinds.js"
import { preferences } from "../lib/preferences.js"
import { go, threadPath } from "../lib/router.js"
import { showToast } from "./toasts.js"

// What was said while the laptop slept is shown, but not read out hours late.
const FRESH_FOR = 2 * MINUTE

function isLine(entry: Entry): boolean {
  return isSaid(entry) || isStatusLine(entry)
}

export function showArrival(entry: Entry): void {
  if (isLine(entry)) showToast(entry)
}

export function soundArrival(entry: Entry): void {
  const { speech, notifications } = preferences.get()
  const isFresh = Date.now() - Date.parse(entry.sentAt) < FRESH_FOR
  if (speech && isLine(entry) && isFresh) speak(`${entry.from}: ${entry.text}`)
  if (notifications && !document.hasFocus() && (isLine(entry) || entry.request?.state === "open")) notify(entry)
}

export function speak(text: string): void {
  const plain = text.replace(/\[([^\][]*)\]\([^()]*\)/g, "$1").replace(/[*`#>]|\p{Extended_Pictographic}/gu, "")
  window.speechSynthesis?.speak(new SpeechSynthesisUtterance(oneLine(plain, 1000)))
}

function notify({ id, from, subject, text, request }: Entry): void {
  try {
    const body = oneLine(subject ?? text, 200)
    const notification = new Notification(request ? `${from} needs you` : from, { body, tag: id })
    notification.onclick = () => {
      window.focus()
      go(request ? "/" : threadPath(id))
    }
  } catch {
    // Some phones let only an installed app notify.
  }
}
