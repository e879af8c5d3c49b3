import type { IndexedRun } from "./evidence.js"

/** Each rule of the plan has acted on the messages that it matches, and on no others. */
export function* rules(run: IndexedRun): Iterable<string> {
  for (const { text, error } of run.sends) {
    const isDenied = run.rulesFor(text).some(({ deny }) => deny)
    if (error?.code === "denied" && !isDenied) yield `"${text}" was denied, though no rule denies it`
  }

  for (const message of run.messages) {
    const { id, text, priority, recipients } = message
    const send = run.sendOf(message)
    if (!send) continue
    if (run.rulesFor(text).some(({ deny }) => deny)) yield `${id} is stored, though a rule denies it`
    if (priority !== run.priorityOf(send))
      yield `${id} has the priority ${priority}, and by the rules it should have ${run.priorityOf(send)}`
    for (const name of run.copiedByRules(send))
      if (!recipients.includes(name)) yield `${id} was not copied to ${name}, as a rule demands`
  }
}
