import { oneLine } from "../../core/text.js"
import { quoting } from "../mail/quotes.js"
import type { ReadTransaction } from "../store/transaction.js"
import type { SendContext, WriteCall } from "../team/context.js"
import type { Teammate } from "../team/teammate.js"
import { isGuest } from "../team/tokens.js"
import { quoteResult, quoteTitle, sourcesOf } from "./authorship.js"
import { addTask, type Editable } from "./board.js"
import { dependenciesOf, originalOf } from "./dependencies.js"
import { editTask } from "./editing.js"
import { decidersOf, mayDecide, notify, ownerOf } from "./notify.js"
import { isUnseen } from "./owner-mail.js"
import { insertNote } from "./task-view.js"
import { formatTaskId, loadTasks, requireTask, type StoredTask, unfinishedTasks, updateTask } from "./tasks.js"

// A revision that is done goes back to the reviewer who asked for it. The lead hears of it only if that can't be.

/** Opens the next review of a revision that is done, unless it has one. Returns who was woken to decide. */
export async function reviewAgain(
  call: SendContext,
  revision: StoredTask,
  actor: Teammate | null,
  notes: string[],
): Promise<Teammate[]> {
  const { tx, speaker } = call
  const earlier = revision.follows === undefined ? undefined : await requireTask(tx, revision.follows)
  if (await hasReview(tx, revision, earlier)) return []

  const obstacle = earlier ? await sendBack(call, revision, earlier, notes) : ""
  if (obstacle === null) return []
  if (obstacle && actor && mayDecide(actor, revision)) notes.push(obstacle)
  const text = quoting`${speaker.name} has done the revision ${quoteTitle(revision)}, which has no review yet: ${quoteResult(revision)}${obstacle && ` ${obstacle}`}`
  return notify(call, decidersOf(call, revision, actor), revision, text)
}

/** Whether a review of the same work waits for the revision, or has judged it before it was done. */
async function hasReview(tx: ReadTransaction, revision: StoredTask, earlier: StoredTask | undefined): Promise<boolean> {
  const original = await originalOf(tx, revision.number)
  const judged = await loadTasks(tx, [...original.rejectedBy, ...(earlier?.settledBy ? [earlier.settledBy] : [])])
  for (const other of [...(await unfinishedTasks(tx)), ...judged]) {
    if (other.reviews === null || !dependenciesOf(other).includes(revision.number)) continue
    if ((await originalOf(tx, other.reviews)).number === original.number) return true
  }
  return false
}

/** Returns what keeps the reviewer from it, and what to do about that, or null. */
async function sendBack(call: SendContext, revision: StoredTask, earlier: StoredTask, notes: string[]) {
  const { tx, roster } = call
  const reviewer = ownerOf(call, earlier)
  if (!reviewer || reviewer.retired) return "Its reviewer has retired, so add a review for someone else."
  if (reviewer.id === revision.owner) return `${reviewer.name} was its reviewer too, so add a review for someone else.`

  const original = await originalOf(tx, revision.number)
  const title = oneLine(`Review ${formatTaskId(original)} again: ${original.title}`, 300)
  const hasRequest = earlier.text !== earlier.title
  const authors = {
    title: sourcesOf(original, "title"),
    text: hasRequest ? sourcesOf(earlier, "text") : sourcesOf(original, "title"),
    intent: sourcesOf(earlier, "intent"),
  }
  const { priority, complexity, intent, number: follows } = earlier
  const given = { title, text: hasRequest ? earlier.text : title, priority, complexity, intent, authors }
  const review = await addTask(
    call,
    { ...given, reviews: revision.number, follows },
    reviewer,
    roster.get(earlier.creator),
  )
  const refusal = (await requireTask(tx, review.number)).assignment?.refusal
  if (refusal)
    return `${reviewer.name} was not sent ${formatTaskId(review)}, since ${refusal} Give it to someone else, or change the rule.`
  notes.push(`It goes back to ${reviewer.name} for review, as ${formatTaskId(review)}.`)
  return null
}

/**
 * Someone who adds the next review after the hub has opened it gets that one, so that the work isn't reviewed twice.
 * Returns undefined if the task is a new one after all, as a second opinion is.
 */
export async function mergeIntoOpenedReview(
  call: WriteCall,
  { reviews, ...edits }: Editable & { reviews?: number },
  owner: Teammate | null,
): Promise<StoredTask | undefined> {
  const { tx, speaker } = call
  if (reviews === undefined) return undefined
  const opened = (await unfinishedTasks(tx)).find((task) => task.reviews === reviews && task.follows !== undefined)
  // A guest may not see that review, or write to its owner.
  if (!opened || (await isGuest(tx, speaker))) return undefined
  const mayEdit = mayDecide(speaker, opened)
  if (owner && owner.id !== opened.owner && !(mayEdit && opened.claimedAt === null)) return undefined

  const review = await updateTask(tx, opened, { follows: undefined })
  // A new title alone is not worth waking a reviewer who has read the old one.
  const sent = review.assignment?.message
  const keepsTitle = !edits.text && typeof sent === "number" && !(await isUnseen(call, sent))
  if (mayEdit) await editTask(call, review, keepsTitle ? { ...edits, title: review.title } : edits, owner ?? undefined)
  else if (edits.text) await insertNote(tx, review, speaker.id, edits.text)
  return review
}
