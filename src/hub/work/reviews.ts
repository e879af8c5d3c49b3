import { oneLine } from "../../core/text.js"
import { type QuotingText, quoting } from "../mail/quotes.js"
import type { SendContext, WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { quoteResult, quoteTitle, sourcesOf } from "./authorship.js"
import { addTask } from "./board.js"
import { originalOf } from "./dependencies.js"
import { activeExcept, decidersOf, notify, sendOnBehalf } from "./notify.js"
import { formatTaskId, requireTask, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"

/** After this many reviews that ask for more, author and reviewer are unlikely to agree by themselves. */
const MAX_ROUNDS = 3

function quoteVerdict(reviewed: StoredTask, review: StoredTask): QuotingText {
  return quoting`${quoteTitle(reviewed)} ${review.verdict === "approved" ? "is approved" : "needs iteration"}: ${quoteResult(review, 400)}`
}

/** For those who decide, of the review that the caller has just finished. */
export async function describeVerdict({ tx, speaker }: SendContext, review: StoredTask): Promise<QuotingText> {
  return quoting`${speaker.name}'s verdict: ${quoteVerdict(await requireTask(tx, review.reviews ?? 0), review)}`
}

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

  const decides = deciders.some(({ id }) => id === author?.id)
  const { refusal } = await sendOnBehalf(call, review, {
    from: speaker,
    to: activeExcept([author], speaker),
    kind: isApproved ? "approval" : "rejection",
    // The author's next step comes as a task, which has a wake of its own.
    mode: decides ? "wake" : "quiet",
    text: quoteVerdict(reviewed, review),
    data: review.data ?? undefined,
    dataQuotes: review.data === null ? [] : [{ of: sourcesOf(review, "result"), path: ["data"] }],
  })

  let outcome = ""
  if (rounds.length >= MAX_ROUNDS) {
    const text = quoting`${quoteTitle(original)} still needs iteration after ${String(rounds.length)} reviews, so no further revision was opened. ${speaker.name} says: ${quoteResult(review, 400)}`
    await notify(call, roster.humans, review, text, { kind: "escalation" })
    outcome = `After ${rounds.length} rounds it has gone to the human.`
    notes.push(outcome)
  } else if (!isApproved) {
    const revision = await openRevision(call, review, original, author)
    const unsent = revision.assignment?.refusal
    outcome = `The revision is ${formatTaskId(revision)}, ${author ? `for ${author.name}` : "and has no owner"}.`
    if (unsent) outcome += ` It was not sent, since ${unsent}`
    notes.push(outcome)
    // The next round runs by itself, so there is nothing to decide.
    if (author && !unsent) return []
  }

  // An approval that leaves its creator no task is reported with the news that all are finished.
  const isLast = isApproved && !(await unfinishedTasks(tx)).some(({ creator }) => creator === review.creator)
  const woken = activeExcept(deciders, isLast ? roster.get(review.creator) : null)
  const others = activeExcept(woken, refusal === null ? author : null).filter(
    ({ human }) => !(human && rounds.length >= MAX_ROUNDS),
  )
  await notify(call, others, review, quoting`${await describeVerdict(call, review)}${outcome && ` ${outcome}`}`)
  return woken
}

async function openRevision(call: WriteCall, review: StoredTask, original: StoredTask, author: Teammate | null) {
  const { priority, complexity, intent } = original
  const title = oneLine(`Revise ${formatTaskId(original)}: ${original.title}`, 300)
  const given = { title, text: review.result ?? title, priority, complexity, intent }
  const authors = {
    title: sourcesOf(original, "title"),
    text: sourcesOf(review, "result"),
    intent: sourcesOf(original, "intent"),
  }
  const links = { revises: review.reviews, follows: review.number }
  const { number } = await addTask(call, { ...given, ...links, authors }, author, call.roster.get(review.creator))
  return requireTask(call.tx, number)
}
