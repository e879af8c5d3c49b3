import type { Entry } from "./types.js"

// Only the leader tab speaks and shows notifications, and it may be closed before it has alerted for a message. So
// every tab keeps the messages that no tab has alerted for, in case it becomes the leader. A tab may hear of the alert
// before it receives the message, hence `alertedEarly`.

const pending = new Map<string, Entry>()
const alertedEarly = new Set<string>()

export function addPendingAlert(entry: Entry): void {
  if (!alertedEarly.delete(entry.id)) pending.set(entry.id, entry)
}

export function markAlerted(id: string): void {
  if (!pending.delete(id)) alertedEarly.add(id)
}

export function takePendingAlerts(): Entry[] {
  const entries = [...pending.values()]
  pending.clear()
  return entries
}
