import { HUB } from "../../../src/core/names.js"
import { BoardModel, type ModelTask } from "./board-model.js"
import type { IndexedRun, LoggedEvent, StoredMessage } from "./evidence.js"

/** Who has which work, who waits for whom, and what deciders have before them, as far as the log has been applied. */
export class WorkModel {
  private readonly board: BoardModel
  private readonly blocked = new Set<string>()
  /** The hub is at work on these. */
  private readonly checking = new Set<string>()
  private readonly requests = new Set<StoredMessage>()
  /** The notices of stalls that haven't been withdrawn. */
  private readonly notices = new Set<StoredMessage>()
  /** The requests whose asker was told that a turn ended without an answer. */
  private readonly overlooked = new Set<StoredMessage>()
  /** The members that are on the humans' list, which takes no message. */
  private readonly listed = new Set<string>()

  constructor(private readonly run: IndexedRun) {
    this.board = new BoardModel(run)
  }

  apply(event: LoggedEvent): void {
    const { type, message, data } = event
    if (type.startsWith("task.")) this.board.apply(event)
    if (type === "check.requested") this.checking.add(data.task)
    else if (/^(check\.ended|task\.(assigned|handed_off|blocked))$/.test(type)) this.checking.delete(data.task)
    if (type === "task.blocked") this.blocked.add(data.task)
    else if (type === "task.unblocked") this.blocked.delete(data.task)
    else if (type === "stall.began" && data.cause === "dialog") this.listed.add(data.member)
    else if (type === "stall.reported" && data.to.includes("human")) this.listed.add(data.member)
    else if (type === "stall.ended") this.listed.delete(data.member)
    if (!message) return

    if (type === "message.sent") {
      if (message.kind === "request") this.requests.add(message)
      if (message.stalled.length > 0) this.notices.add(message)
      const about = message.via === "hub" && this.run.bySeq.get(message.refSeq)
      if (about && message.kind === "flag" && message.recipients.includes(about.from)) this.overlooked.add(about)
    } else if (["request.answered", "request.timed_out", "message.withdrawn"].includes(type)) {
      this.requests.delete(message)
      this.notices.delete(message)
    }
  }

  /** Each unfinished task and open request, and whether it is seen to, given the members that are at work now. */
  *items(atWork: Set<string>): Iterable<{ id: string; holders: string[]; isSeenTo: boolean }> {
    const isSeenTo = (members: string[]) =>
      this.leadsTo(members, (one) => one === HUB || atWork.has(one) || this.isBeforeDecider(one))
    for (const task of this.board.unfinished) {
      const holders = this.holdersOf(task)
      yield { id: task.id, holders, isSeenTo: isSeenTo(holders) }
    }
    for (const request of this.requests) {
      const { id, recipients } = request
      yield { id, holders: recipients, isSeenTo: this.overlooked.has(request) || isSeenTo(recipients) }
    }
  }

  /** Who must act next. A task that is blocked, or comes after one that went wrong, is its creator's to decide. */
  private holdersOf(task: ModelTask): string[] {
    if (this.blocked.has(task.id)) return [task.creator]
    if (this.checking.has(task.id)) return [HUB]
    if (this.board.isDue(task)) return task.owner ? [task.owner] : Object.keys(this.run.plan.agents)
    return this.board.waitsFor({ after: [...task.after, ...(task.reviews ? [task.reviews] : [])] }).flatMap((id) => {
      const earlier = this.board.tasks.get(id)
      return this.board.unfinished.has(earlier) ? this.holdersOf(earlier) : task.creator
    })
  }

  /** A notice counts only if it went to somebody who isn't among those that it is about. */
  private isBeforeDecider(member: string): boolean {
    const isTold = ({ stalled, recipients }: StoredMessage) =>
      stalled.includes(member) && recipients.some((one) => !stalled.includes(one))
    return member === "human" || this.listed.has(member) || [...this.notices].some(isTold)
  }

  /** Whether any of the members passes the test, or anyone whose answer or task they wait for, however indirectly. */
  private leadsTo(members: string[], test: (member: string) => boolean): boolean {
    const reached = new Set(members)
    for (const member of reached) {
      if (test(member)) return true
      for (const { from, recipients } of this.requests)
        if (from === member) for (const to of recipients) reached.add(to)
      for (const { creator, owner } of this.board.unfinished) if (creator === member && owner) reached.add(owner)
    }
    return false
  }
}
