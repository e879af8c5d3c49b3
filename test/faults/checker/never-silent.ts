import { groupBy, HUB, type IndexedRun, type StoredMessage } from "./evidence.js"

/** Every request ends as answered, withdrawn or timed out, and the records bear that state out. */
export function* neverSilent(run: IndexedRun): Iterable<string> {
  const requests = new Map(run.records.requests.map((row) => [row.message, row]))
  const sentAt = new Map(run.eventsOf("message.sent").map(({ seq, at }) => [seq, at]))
  const timedOutAt = new Map(run.eventsOf("request.timed_out").map(({ message, at }) => [message.seq, at]))
  const withdrawn = new Set(run.callsOf("withdraw").flatMap(({ ids }) => ids))
  const notices = groupBy(
    run.messages.filter(({ from }) => from === HUB),
    ({ refSeq }) => refSeq,
  )
  const wasTold = (member: string, kind: string, { seq }: StoredMessage) =>
    notices.get(seq)?.some((notice) => notice.kind === kind && notice.recipients.includes(member))

  for (const request of run.messages.filter(({ kind }) => kind === "request" || kind === "handoff")) {
    const { id, seq, from, recipients, isErased } = request
    const { state = "untracked", answer } = requests.get(seq) ?? {}
    if (state === "answered") {
      const reply = run.bySeq.get(answer)
      if (reply?.replyTo !== id || !recipients.includes(reply.from) || !reply.recipients.includes(from))
        yield `${id} counts as answered, but has no answer`
      else if (run.sendOf(reply)?.replyTo !== id)
        yield `${id} counts as answered by ${reply.id}, which was not meant so`
    } else if (state === "withdrawn") {
      if (!withdrawn.has(id) && !isErased) yield `${id} counts as withdrawn, but its asker didn't withdraw it`
    } else if (state !== "timed_out") yield `${id} is still ${state} after its deadline`

    if (state !== "timed_out" && !timedOutAt.has(seq)) continue
    if (!wasTold("human", "escalation", request)) yield `${id} timed out, and was not escalated`
    if (!wasTold(from, "flag", request)) yield `${id} timed out, and its asker was not told`
    const given = run.sendOf(request)?.deadline
    if (timedOutAt.get(seq) < sentAt.get(seq) + (given ? Number.parseInt(given, 10) : run.plan.reply))
      yield `${id} timed out before its deadline`
  }

  for (const { text, answer, ended, error } of run.callsOf("ask")) {
    if (ended === undefined || error?.code === "aborted") yield `the ask "${text}" never ended`
    if (answer && run.byId.get(run.byId.get(answer.id)?.replyTo)?.text !== text)
      yield `the ask "${text}" got ${answer.id}, which doesn't answer it`
  }
}
