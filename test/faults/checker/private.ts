import { type Case, groupBy, type Stored } from "./evidence.js"

/** An agent sees its own mail and what was passed to it, a human all of the team's, and nobody another team's. */
export function* privacy(run: Case): Iterable<string> {
  const passings = groupBy(run.messages, ({ refSeq }) => refSeq)
  const isFor = (member: string, message: Stored) => {
    const send = run.sendOf(message)
    return (send ? run.addressees(send) : message.recipients).includes(member)
  }
  const maySee = (member: string, message: Stored) =>
    member === "human" ||
    member === message.from ||
    isFor(member, message) ||
    passings.get(message.seq)?.some((passing) => isFor(member, passing))

  for (const { id, member } of run.sightings) {
    const message = run.byId.get(id)
    if (message && !isFor(member, message)) yield `${member} was handed ${id}, which is for others`
  }

  for (const { member, how, at, saw = [], error } of run.callsOf("peek")) {
    for (const { id, text } of saw) {
      // Two teams may give out the same id, but never the same text.
      const message = run.byId.get(id)
      if (!message || (text ?? message.text) !== message.text)
        yield `${member} saw ${id} by ${how}, which is not this team's`
      else if (!maySee(member, message)) yield `${member} saw ${id} by ${how}, which is for others`
    }
    if (member === "human" && at.team === run.plan.name && run.byId.has(at.id) && error?.code === "not_found")
      yield `${at.id} was kept from the human`
  }
}
