import type { TaskCall, TaskList } from "../history.js"
import { PLANNER, Refused, requireAccepted, type ScenarioClients, WORKERS } from "./scenario-clients.js"
import { RULE_WORDS, uniqueText } from "./texts.js"

const [ADA, BEN, CY] = WORKERS

/** A few related tasks. Their owners try to claim them whether or not they can start yet. */
export class Project {
  /** Each unfinished task, as it was added or last reassigned. */
  private readonly open = new Map<string, TaskCall["input"]>()

  constructor(readonly clients: ScenarioClients) {}

  async add(given: TaskCall["input"], by = PLANNER): Promise<string> {
    const input = { title: uniqueText("Title"), text: uniqueText("Request"), ...given }
    const { id } = requireAccepted(await this.clients.task(by, "add", input)).task
    this.open.set(id, input)
    return id
  }

  /** Adds a task for each worker, each depending on the one before. */
  async addChain(): Promise<string[]> {
    const ids: string[] = []
    for (const owner of WORKERS) ids.push(await this.add({ owner, after: ids.slice(-1) }))
    return ids
  }

  /** Adds a task, its review, and a release that depends on the review. */
  async addReviewed(): Promise<string[]> {
    const work = await this.add({ owner: ADA })
    const review = await this.add({ owner: BEN, reviews: work })
    return [work, review, await this.add({ owner: CY, after: [review] })]
  }

  /** Every edit has a new text, so that each is a real change with an event of its own. */
  async edit(id: string, changes: TaskCall["input"], by = PLANNER): Promise<TaskCall> {
    const call = await this.clients.task(by, "edit", { id, text: uniqueText("New request"), ...changes })
    if (!call.error) this.open.set(id, { ...this.open.get(id), ...changes })
    return call
  }

  async cancel(id: string): Promise<void> {
    requireAccepted(await this.clients.task("human", "cancel", { id }))
    this.open.delete(id)
  }

  /** All workers race for a task that has no owner. */
  async claim(id: string): Promise<boolean> {
    const task = this.open.get(id)
    const claims = await Promise.all((task.owner ? [task.owner] : WORKERS).map((name) => this.step(name, "claim", id)))
    const won = claims.find(({ error }) => !error)
    if (won) this.open.set(id, { ...this.open.get(id), owner: won.member })
    return won !== undefined
  }

  async finish(id: string, ending: TaskCall["input"] = {}): Promise<TaskCall> {
    const { owner, reviews } = this.open.get(id)
    const usual = { result: uniqueText("Result"), ...(reviews && { verdict: "approved" }) }
    const call = requireAccepted(await this.step(owner, "finish", id, { ...usual, ...ending }))
    this.open.delete(id)
    return call
  }

  step(member: string, verb: TaskCall["verb"], id: string, more: TaskCall["input"] = {}): Promise<TaskCall> {
    return this.clients.task(member, verb, { id, ...more })
  }

  /** Sends a task back to its author, and returns the revision that the hub opens. */
  async reject(review: string, author: string): Promise<string> {
    const { reviews } = this.open.get(review)
    await this.finish(review, { verdict: "needs_iteration" })
    const { tasks } = requireAccepted<TaskList>(
      await this.clients.retryThroughFaults(() => this.clients.as(PLANNER).openTasksOf(author)),
    )
    const revision = tasks.find(({ revises }) => revises === reviews)
    if (!revision) throw new Refused(`${review} opened no revision.`)
    this.open.set(revision.id, { owner: author })
    return revision.id
  }

  /** Works until no task is left or none can start. The checker decides whether any remaining task should have run. */
  async finishAll(): Promise<void> {
    for (;;) {
      // A reviewer may start early, but these wait for the work, so that a review becoming due is tested too.
      const ids = [...this.open].filter(([, { reviews }]) => !this.open.has(reviews)).map(([id]) => id)
      const areClaimed = await Promise.all(ids.map((id) => this.claim(id)))
      if (!areClaimed.includes(true)) return
      // The other owners claim again at the same moment, through other hubs if there are several.
      await Promise.all(ids.map((id, index) => (areClaimed[index] ? this.finish(id) : this.claim(id))))
    }
  }
}

/** Each scenario sets up a project, whose tasks are then finished. */
export const PROJECTS = {
  async cancelledInTheMiddle(project) {
    const [, test] = await project.addChain()
    await project.cancel(test)
  },
  async reordered(project) {
    const [build] = await project.addChain()
    requireAccepted(await project.edit(build, { after: [await project.add({ owner: CY })] }))
  },
  async reorderedWhileClaimed(project) {
    const [build, docs] = await Promise.all([project.add({ owner: ADA }), project.add({ owner: BEN })])
    await Promise.all([project.edit(build, { after: [docs] }), project.claim(build)])
  },
  async reassigned(project) {
    const [build, test] = await project.addChain()
    await project.claim(build)
    requireAccepted(await project.step(ADA, "block", build, { why: uniqueText("Reason") }))
    requireAccepted(await project.edit(test, { owner: ADA }))
    requireAccepted(await project.edit(build, { owner: CY }))
    await project.step(CY, "unblock", build)
  },
  async failed(project) {
    const [build, test, deploy] = await project.addChain()
    await project.finish(build, { failed: true })
    await project.claim(test)
    await project.cancel(test)
    await project.claim(deploy)
    requireAccepted(await project.edit(deploy, { after: [await project.add({ owner: ADA })] }))
  },
  async reviewedTwice(project) {
    const [work, review] = await project.addReviewed()
    await project.finish(work)
    await project.add({ owner: BEN, reviews: await project.reject(review, ADA) })
  },
  async approvedEarly(project) {
    const [work, review, release] = await project.addReviewed()
    await project.finish(work)
    const second = await project.add({ owner: BEN, reviews: await project.reject(review, ADA) })
    await project.finish(second)
    await project.claim(release)
  },
  async revisionCancelled(project) {
    const [work, review, release] = await project.addReviewed()
    await project.finish(work)
    await project.cancel(await project.reject(review, ADA))
    await project.claim(release)
    requireAccepted(await project.edit(release, { after: [work] }))
  },
  async withoutOwners(project) {
    await project.add({ after: [await project.add({})] })
  },
  async deniedByARule(project) {
    const build = await project.add({ owner: ADA })
    await project.add({ owner: BEN, after: [build], title: uniqueText(`Deploy to ${RULE_WORDS.deny}`) })
  },
} satisfies Record<string, (project: Project) => Promise<void>>
