import type { IndexedRun } from "./evidence.js"

/** Passive mail is delivered only by a pull, and never ends a wait. */
export function* passive(run: IndexedRun): Iterable<string> {
  for (const { id, member, kind, how } of run.observations)
    if (kind === "ingest" && how !== "pull") yield `the passive ${id} was pushed to ${member}`

  const hadReasonToWake = new Set<string>()
  for (const { message, data } of run.eventsOf("message.sent")) {
    for (const { to, mode } of data.deliveries) {
      if (message.kind === "ingest" && mode !== "passive")
        yield `the passive ${message.id} was queued for ${to} as ${mode}`
      if (message.kind !== "ingest" && mode === "wake") hadReasonToWake.add(to)
    }
  }
  for (const { member, how, got } of run.callsOf("take"))
    if (how === "wait" && got && !hadReasonToWake.has(member))
      yield `${member} was woken, though it had no mail that wakes`
}
