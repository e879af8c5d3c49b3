import { MARK } from "../history.js"
import { type Case, copyOf, groupBy, type Stored } from "./evidence.js"

/** An agent sees its own mail, its rooms and what was passed to it, a human all of the team's, and nobody another team's. */
export function* privacy(run: Case): Iterable<string> {
  const passings = groupBy(run.messages, ({ refSeq }) => refSeq)
  const isFor = (member: string, message: Stored) => run.addressees(message).includes(member)
  const maySee = (member: string, message: Stored) =>
    member === "human" ||
    member === message.from ||
    isFor(member, message) ||
    run.roomOf(message).includes(member) ||
    passings.get(message.seq)?.some((passing) => isFor(member, passing))

  // The log shows an agent its own acts. Unblocking a task withdraws an alert, which may be between two others.
  const withdrawers = new Map(run.eventsOf("message.withdrawn").map(({ message, actor }) => [message.id, actor]))

  for (const { id, member } of run.sightings) {
    const message = run.byId.get(id)
    if (message && !isFor(member, message)) yield `${member} was handed ${id}, which is for others`
  }

  for (const { member, how, at, saw = [], error } of run.callsOf("peek")) {
    for (const { id, text } of saw) {
      // Two teams may give out the same id, but never the same text.
      const message = run.byId.get(id)
      if (!message || (text !== undefined && text !== message.text && !mayLackText(message, text)))
        yield `${member} saw ${id} by ${how}, which is not this team's`
      else if (!maySee(member, message) && !(how === "audit" && withdrawers.get(id) === member))
        yield `${member} saw ${id} by ${how}, which is for others`
    }
    if (member === "human" && at.team === run.plan.name && run.byId.has(at.id) && error?.code === "not_found")
      yield `${at.id} was kept from the human`
  }

  yield* withdrawnPosts(run)
}

/** What was erased or withdrawn may be shown without its text. What an erased notice said is not known any more. */
function mayLackText({ isErased, isWithdrawn, via }: Stored, shown: string): boolean {
  return (isErased && via === "hub") || ((isErased || isWithdrawn) && !shown.includes(MARK))
}

/** Once a post is withdrawn, its text is only for its sender, the human, and those who had been handed it. */
function* withdrawnPosts(run: Case): Iterable<string> {
  const withdrawnAt = new Map(run.callsOf("withdraw").map(({ applied, ended }) => [applied?.[0], ended]))
  const handed = new Set(run.eventsOf("message.delivered").map(({ message, data }) => copyOf(message.id, data.to)))
  for (const { member, how, began, saw = [] } of run.callsOf("peek")) {
    for (const { id, text } of saw) {
      const post = run.byId.get(id)
      if (!(withdrawnAt.get(id) < began) || text !== post?.text || run.roomOf(post).length === 0) continue
      if (member !== "human" && member !== post.from && !handed.has(copyOf(id, member)))
        yield `${member} saw the post ${id} by ${how}, after it was withdrawn`
    }
  }
}
