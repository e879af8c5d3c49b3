import type { Entry } from "./types.js"

// The leading tab may be closed between an arrival and its sound. So each tab keeps what no tab has sounded yet, for
// when it leads. It may learn of the arrival or of the sound first.

const unsounded = new Map<string, Entry>()
const soundedAhead = new Set<string>()

export function noteArrival(entry: Entry): void {
  if (!soundedAhead.delete(entry.id)) unsounded.set(entry.id, entry)
}

export function noteSounded(id: string): void {
  if (!unsounded.delete(id)) soundedAhead.add(id)
}

export function takeUnsounded(): Entry[] {
  const entries = [...unsounded.values()]
  unsounded.clear()
  return entries
}
