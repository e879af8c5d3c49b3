import { oneLine } from "../../core/text.js"
import { quoting } from "../mail/quotes.js"
import type { WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { quoteResult, quoteTitle, sourcesOf } from "./authorship.js"
import { addTask } from "./board.js"
import { originalOf } from "./dependencies.js"
import { activeExcept, decidersOf, notify, sendOnBehalf } from "./notify.js"
import { formatTaskId, requireTask, type StoredTask, updateTask } from "./tasks.js"

/** After this many reviews that ask for more, author and reviewer are unlikely to agree by themselves. */
const MAX_ROUNDS = 3

/** Acts on a review's verdict. Returns who was woken to decide. */
export async function concludeReview(call: WriteCall, review: StoredTask, notes: string[]): Promise<Teammate[]> {
  const { tx, roster, speaker } = call
  const reviewed = await requireTask(tx, review.reviews ?? 0)
  const original = await originalOf(tx, reviewed.number)
  const [author = null] = activeExcept([roster.get(reviewed.owner ?? reviewed.creator)])
  const deciders = decidersOf(call, review, speaker)
  const isApproved = review.verdict === "approved"
  const rounds = isApproved ? [] : [...original.rejectedBy, review.number]
  for (const number of isApproved ? original.rejectedBy : [])
    await updateTask(tx, { number }, { isSettled: true, settledBy: review.number })
  await updateTask(tx, original, { rejectedBy: rounds })

  const verdict = quoting`${quoteTitle(reviewed)} ${isApproved ? "is approved" : "needs iteration"}: ${quoteResult(review, 400)}`
  const decides = deciders.some(({ id }) => id === author?.id)
  const { refusal } = await sendOnBehalf(call, review, {
    from: speaker,
    to: activeExcept([author], speaker),
    kind: isApproved ? "approval" : "rejection",
    // The author's next step comes as a task, which has a wake of its own.
    mode: decides ? "wake" : "quiet",
    text: verdict,
    data: review.data ?? undefined,
    dataQuotes: review.data === null ? [] : [{ of: sourcesOf(review, "result"), path: ["data"] }],
  })

  let outcome = ""
  if (rounds.length >= MAX_ROUNDS) {
    const text = quoting`${quoteTitle(original)} still needs iteration after ${String(rounds.length)} reviews, so no further revision was opened. ${speaker.name} says: ${quoteResult(review, 400)}`
    await notify(call, roster.humans, review, text, { kind: "escalation" })
    outcome = `After ${rounds.length} rounds it has gone to the human.`
  } else if (!isApproved) {
    const { priority, complexity, intent } = original
    const title = oneLine(`Revise ${formatTaskId(original)}: ${original.title}`, 300)
    const given = { title, text: review.result ?? title, revises: reviewed.number, priority, complexity, intent }
    const authors = {
      title: sourcesOf(original, "title"),
      text: sourcesOf(review, "result"),
      intent: sourcesOf(original, "intent"),
    }
    const revision = await addTask(call, { ...given, authors }, author, roster.get(review.creator))
    outcome = `The revision is ${formatTaskId(revision)}${author ? `, for ${author.name}` : ""}.`
    const { assignment } = await requireTask(tx, revision.number)
    if (assignment?.refusal) outcome += ` It was not sent, since ${assignment.refusal}`
  }
  if (outcome) notes.push(outcome)
  const others = activeExcept(deciders, refusal === null ? author : null).filter(
    ({ human }) => !(human && rounds.length >= MAX_ROUNDS),
  )
  await notify(call, others, review, quoting`${speaker.name}'s verdict: ${verdict}${outcome && ` ${outcome}`}`)
  return deciders
}
