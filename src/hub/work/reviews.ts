import { oneLine } from "../../core/text.js"
import { worded } from "../mail/quotes.js"
import type { Command } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { resultOf, sourcesOf, titleOf } from "./authorship.js"
import { addTask } from "./board.js"
import { originalOf } from "./dependencies.js"
import { decidersOf, except, tell, writeFor } from "./notify.js"
import { changeTask, idOf, requireTask, type StoredTask } from "./tasks.js"

/** After this many reviews that ask for more, author and reviewer are unlikely to agree by themselves. */
const MOST_ROUNDS = 3

/** Acts on a review's verdict. Returns who was woken to decide. */
export async function concludeReview(call: Command, review: StoredTask, notes: string[]): Promise<Teammate[]> {
  const { tx, roster, speaker } = call
  const reviewed = await requireTask(tx, review.reviews ?? 0)
  const original = await originalOf(tx, reviewed.number)
  const [author = null] = except([roster.get(reviewed.owner ?? reviewed.creator)])
  const deciders = decidersOf(call, review, speaker)
  const isApproved = review.verdict === "approved"
  const rounds = isApproved ? [] : [...original.rejectedBy, review.number]
  for (const number of isApproved ? original.rejectedBy : [])
    await changeTask(tx, { number }, { isSettled: true, settledBy: review.number })
  await changeTask(tx, original, { rejectedBy: rounds })

  const verdict = worded`${titleOf(reviewed)} ${isApproved ? "is approved" : "needs iteration"}: ${resultOf(review, 400)}`
  const decides = deciders.some(({ id }) => id === author?.id)
  const { refusal } = await writeFor(call, review, {
    from: speaker,
    to: except(author ? [author] : [], speaker),
    kind: isApproved ? "approval" : "rejection",
    // What the author has to do about it comes as a task, with a wake of its own.
    mode: decides ? "wake" : "quiet",
    text: verdict,
    data: review.data ?? undefined,
    dataQuotes: review.data === null ? [] : [{ of: sourcesOf(review, "result"), path: ["data"] }],
  })

  let sequel = ""
  if (rounds.length >= MOST_ROUNDS) {
    const text = worded`${titleOf(original)} still needs iteration after ${String(rounds.length)} reviews, so no further revision was opened. ${speaker.name} says: ${resultOf(review, 400)}`
    await tell(call, roster.humans, review, text, { kind: "escalation" })
    sequel = `After ${rounds.length} rounds it has gone to the human.`
  } else if (!isApproved) {
    const { priority, complexity, intent } = original
    const title = oneLine(`Revise ${idOf(original)}: ${original.title}`, 300)
    const given = { title, text: review.result ?? title, revises: reviewed.number, priority, complexity, intent }
    const authors = {
      title: sourcesOf(original, "title"),
      text: sourcesOf(review, "result"),
      intent: sourcesOf(original, "intent"),
    }
    const revision = await addTask(
      call,
      { ...given, authors },
      { owner: author, by: speaker, creator: roster.get(review.creator) },
    )
    sequel = `The revision is ${idOf(revision)}${author ? `, for ${author.name}` : ""}.`
    const { assignment } = await requireTask(tx, revision.number)
    if (assignment?.refusal) sequel += ` It was not sent, since ${assignment.refusal}`
  }
  if (sequel) notes.push(sequel)
  const others = except(deciders, refusal === null ? author : null).filter(
    ({ human }) => !(human && rounds.length >= MOST_ROUNDS),
  )
  await tell(call, others, review, worded`${speaker.name}'s verdict: ${verdict}${sequel && ` ${sequel}`}`)
  return deciders
}
