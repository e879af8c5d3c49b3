import { traitsOf } from "../../src/contract/kinds.js"
import { MINUTE } from "../../src/core/duration.js"
import { HUB } from "../../src/core/names.js"
import { oneLine } from "../../src/core/text.js"
import type { Entry } from "../api/types.js"
import { preferencesStore } from "../lib/preferences.js"
import { messagePath, navigate } from "../lib/router.js"
import { showToast } from "./toasts.js"

// Messages that arrived while the machine was suspended are shown, but not read out hours late.
const MAX_SPEECH_AGE = 2 * MINUTE

function isAnnouncement({ kind, from }: Entry): boolean {
  return traitsOf(kind).toast === true && from !== HUB
}

export function toastArrival(entry: Entry): void {
  if (isAnnouncement(entry)) showToast(entry)
}

/** Speaks a message or shows a desktop notification, as the user's preferences allow. */
export function alertArrival(entry: Entry): void {
  const { speech, notifications } = preferencesStore.get()
  const isFresh = Date.now() - Date.parse(entry.sentAt) < MAX_SPEECH_AGE
  if (speech && isAnnouncement(entry) && isFresh) speak(`${entry.from}: ${entry.text}`)
  if (notifications && !document.hasFocus() && (isAnnouncement(entry) || entry.request?.state === "open"))
    showNotification(entry)
}

export function speak(text: string): void {
  const plain = text.replace(/\[([^\][]*)\]\([^()]*\)/g, "$1").replace(/[*`#>]|\p{Extended_Pictographic}/gu, "")
  window.speechSynthesis?.speak(new SpeechSynthesisUtterance(oneLine(plain, 1000)))
}

function showNotification({ id, from, subject, text, request }: Entry): void {
  try {
    const body = oneLine(subject ?? text, 200)
    const notification = new Notification(request ? `${from} needs you` : from, { body, tag: id })
    notification.onclick = () => {
      window.focus()
      navigate(request ? "/" : messagePath(id))
    }
  } catch {
    // On some phones, only an installed app may show notifications.
  }
}
