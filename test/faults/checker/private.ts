import { CANARY } from "../history.js"
import { copyKey, groupBy, type IndexedRun, type StoredMessage } from "./evidence.js"

/**
 * An agent sees only its own mail, its rooms and what was forwarded to it. A human sees all of the team's mail. Nobody
 * sees another team's.
 */
export function* privacy(run: IndexedRun): Iterable<string> {
  const forwards = groupBy(run.messages, ({ refSeq }) => refSeq)
  const isFor = (member: string, message: StoredMessage) => run.expectedRecipients(message).includes(member)
  const maySee = (member: string, message: StoredMessage) =>
    member === "human" ||
    member === message.from ||
    isFor(member, message) ||
    run.roomOf(message).includes(member) ||
    forwards.get(message.seq)?.some((forward) => isFor(member, forward))

  // The log shows an agent its own actions, and unblocking a task withdraws an alert that may be between two others.
  const withdrawers = new Map(run.eventsOf("message.withdrawn").map(({ message, actor }) => [message.id, actor]))

  for (const { id, member } of run.observations) {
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

/**
 * An erased or withdrawn message may be shown without its text. The original of an erased system message is unknown.
 */
function mayLackText({ isErased, isWithdrawn, via }: StoredMessage, shown: string): boolean {
  return (isErased && via === "hub") || ((isErased || isWithdrawn) && !shown.includes(CANARY))
}

/** A withdrawn post's text is visible only to its sender, the human, and those who had already received it. */
function* withdrawnPosts(run: IndexedRun): Iterable<string> {
  const withdrawnAt = new Map(run.callsOf("withdraw").map(({ applied, ended }) => [applied?.[0], ended]))
  const handed = new Set(run.eventsOf("message.delivered").map(({ message, data }) => copyKey(message.id, data.to)))
  for (const { member, how, began, saw = [] } of run.callsOf("peek")) {
    for (const { id, text } of saw) {
      const post = run.byId.get(id)
      if (!(withdrawnAt.get(id) < began) || text !== post?.text || run.roomOf(post).length === 0) continue
      if (member !== "human" && member !== post.from && !handed.has(copyKey(id, member)))
        yield `${member} saw the post ${id} by ${how}, after it was withdrawn`
    }
  }
}
