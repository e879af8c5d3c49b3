import type { TaskCall } from "../history.js"
import { groupBy, type IndexedRun, type LoggedEvent } from "./evidence.js"

export interface ModelTask {
  id: string
  /** Empty for a revision, whose title the hub writes. */
  title: string
  creator: string
  owner: string | null
  state: "unfinished" | "done" | "failed" | "cancelled"
  after: string[]
  reviews?: string
  revises?: string
  /** Set on a review that asked for changes. */
  needsIteration?: boolean
  /** For such a review: the later review that approved the same work. */
  approvedBy?: string
}

/**
 * A model of the task board. Timing comes from the log, but dependencies come from the clients' calls, so that the
 * model notices if the hub loses one.
 */
export class BoardModel {
  readonly tasks = new Map<string, ModelTask>()
  readonly unfinished = new Set<ModelTask>()
  private readonly adds: Map<string, TaskCall>
  private readonly edits: Map<string, TaskCall[]>
  private lastRejected?: ModelTask

  constructor({ acceptedTaskCalls }: IndexedRun) {
    const steps = groupBy(acceptedTaskCalls, ({ verb }) => verb)
    this.adds = new Map(steps.get("add")?.map((call) => [call.task.id, call]))
    // A member makes one edit to a task at a time, so its calls and their events are in the same order.
    this.edits = groupBy(steps.get("edit") ?? [], ({ member, input }) => `${member} ${input.id}`)
  }

  apply({ type, actor, data }: LoggedEvent): void {
    if (type === "task.added") this.add(data.task, actor)
    const task = this.tasks.get(data.task)
    if (!task) return
    if (type === "task.edited") task.after = this.edits.get(`${actor} ${task.id}`)?.shift()?.input.after ?? task.after
    else if (type === "task.assigned") task.owner = data.to
    else if (type === "task.claimed") task.owner = actor
    else if (type === "task.cancelled") this.end(task, "cancelled")
    else if (type === "task.finished") {
      this.end(task, data.state)
      if (data.verdict) this.conclude(task, data.verdict === "approved")
    }
  }

  /** The tasks that block this one. A cancelled task passes on its own dependencies, and a review those of its work. */
  waitsFor({ after }: Pick<ModelTask, "after">): string[] {
    return after.flatMap((id) => {
      const earlier = this.tasks.get(id)
      if (earlier?.state === "cancelled") return this.waitsFor({ after: comesAfter(earlier) })
      if (earlier?.state !== "done" || (earlier.needsIteration && !earlier.approvedBy)) return [id]
      return earlier.reviews ? this.waitsFor({ after: [earlier.approvedBy ?? earlier.reviews] }) : []
    })
  }

  /** A review may be claimed early, but is due only when its work is done. */
  isDue(task: ModelTask): boolean {
    return this.waitsFor({ after: comesAfter(task) }).length === 0
  }

  private add(id: string, actor: string): void {
    const call = this.adds.get(id)
    const { title = "", after = [], reviews } = call?.input ?? {}
    const revises = call ? undefined : this.lastRejected?.reviews
    const task: ModelTask = { id, title, creator: actor, owner: null, state: "unfinished", after, reviews, revises }
    this.lastRejected = undefined
    this.tasks.set(id, task)
    this.unfinished.add(task)
  }

  private end(task: ModelTask, state: ModelTask["state"]): void {
    task.state = state
    this.unfinished.delete(task)
  }

  private conclude(review: ModelTask, isApproved: boolean): void {
    review.needsIteration = !isApproved
    if (!isApproved) this.lastRejected = review
    const original = this.originalOf(review.reviews)
    for (const other of isApproved ? this.tasks.values() : [])
      if (other.needsIteration && this.originalOf(other.reviews) === original) other.approvedBy ??= review.id
  }

  private originalOf(id: string): string {
    const revised = this.tasks.get(id)?.revises
    return revised ? this.originalOf(revised) : id
  }
}

function comesAfter({ after, reviews }: ModelTask): string[] {
  return reviews ? [...after, reviews] : after
}
