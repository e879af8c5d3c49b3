import { setTimeout as delay } from "node:timers/promises"
import type { ClientName } from "../../contract/client-names.js"
import type { ParsedInputOf } from "../../contract/operation.js"
import type { StartedMember, startupOperations } from "../../contract/operations/startup.js"
import { MINUTE } from "../../core/duration.js"
import type { Environment } from "../../core/environment.js"
import { EarshotError } from "../../core/errors.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { installationAt } from "../../shared/clients/setup/installation.js"
import { openDropbox } from "../../shared/local/dropbox.js"
import type { TeamLocation } from "../../shared/local/location.js"
import { repositoryNamed } from "../../shared/local/repositories.js"
import { callerEnvironment } from "../launches/launcher.js"
import { reviewLaunches } from "../launches/review.js"
import type { PrepareContext } from "../team/context.js"
import { requireRepository } from "../team/repository.js"
import { connectClient } from "../worktrees/client-settings.js"
import { checkMemberWorktrees, ensureMemberWorktree } from "../worktrees/declared.js"
import { restartIfAnswered } from "./answered.js"
import { jobsOf } from "./jobs.js"
import { type Plan, planStarts, type Start } from "./plan.js"
import { type Readiness, readinessOf } from "./readiness.js"
import { requireMayStart } from "./selection.js"
import { startProgram } from "./start.js"
import { viewStarted } from "./view.js"

// `earshot up`. All members are checked before anything is changed. Then each goes its own way, at the same time:
//
//   worktree and set-up ──▶ program in tmux ──▶ ready, or at a question, or ended

type UpRequest = ParsedInputOf<typeof startupOperations.up>

const POLL_INTERVAL = 100
/** Reading a screen runs tmux, which takes time from the clients that are starting. */
const POLLS_PER_SCREEN = 7
const READY_WITHIN = MINUTE

interface Startup {
  context: PrepareContext
  team: TeamLocation
  env: Environment
}

export async function startMembers(context: PrepareContext, request: UpRequest): Promise<{ members: StartedMember[] }> {
  const { team, env } = await context.read(async (call) => {
    requireMayStart(call)
    return { team: requireRepository(call), env: callerEnvironment(call, request.env) }
  })
  const problem = context.settingsProblem()
  if (problem) throw new EarshotError("invalid_settings", problem, "Mend that first. Nothing was started.")
  // After a reboot, the records still have windows and programs that are gone.
  await context.pollClients()
  await reviewLaunches(context)

  const plans = await context.read((call) => planStarts(call, request.names, env))
  const starts = plans.flatMap(({ start }) => start ?? [])
  const connections = connectionsOf(starts, team)
  // Throws if a client's settings can't be edited.
  for (const { root, client } of connections) installationAt(root, ADAPTERS[client], team, env).planConnect()
  await checkMemberWorktrees(
    context,
    starts.flatMap(({ place }) => (typeof place === "string" ? [] : place)),
  )

  // The dropbox is created now, since an agent's sandbox may not let the agent create it.
  openDropbox(team.dir)
  // Before any client runs, since one that is starting writes its settings too.
  for (const { root, client, runsInRoot } of connections) if (runsInRoot) connectClient(root, client, team, env)
  return { members: await Promise.all(plans.map((plan) => bringUp({ context, team, env }, plan))) }
}

/** Each client once for each repository in which it is started, since reading its settings there is slow. */
function connectionsOf(starts: readonly Start[], team: TeamLocation) {
  const connections = new Map<string, { root: string; client: ClientName; runsInRoot: boolean }>()
  for (const { declared } of starts) {
    if (!declared) continue
    const { client, repository, worktree } = declared.run
    const { root } = repository === undefined ? team : repositoryNamed(team, repository)
    const key = `${client} ${root}`
    connections.set(key, { root, client, runsInRoot: !worktree || Boolean(connections.get(key)?.runsInRoot) })
  }
  return [...connections.values()]
}

async function bringUp(startup: Startup, { member, start }: Plan): Promise<StartedMember> {
  const { context, env } = startup
  const jobs = jobsOf(context.store)
  const outcome = { wasStarted: false, notes: [] as string[] }
  const view = (readiness: Readiness) => context.read(async (call) => viewStarted(call, member, outcome, readiness))
  try {
    if (start) {
      const { folder, notes } = await prepareFolder(startup, member, start)
      outcome.notes = notes
      outcome.wasStarted = await jobs.inTurn(member.id, () =>
        startProgram(context, member.id, { ...start, folder, env }),
      )
    } else outcome.wasStarted = await jobs.inTurn(member.id, () => restartIfAnswered(context, member.id, env))
    jobs.setStep(member.name, "starting")
    const readiness = await awaitReadiness(startup, member.id)
    // The Waker looks at a window that is starting ever more rarely.
    if (outcome.wasStarted) await context.change(async ({ tx }) => void tx.toNotify.add(member.id))
    return await view(readiness)
  } catch (cause) {
    if (!(cause instanceof EarshotError)) throw cause
    if (cause.hint) outcome.notes.push(cause.hint)
    return await view({ state: "failed", detail: `could not be started: ${cause.message}` })
  } finally {
    jobs.setStep(member.name, null)
  }
}

function prepareFolder({ context }: Startup, { id, name }: Plan["member"], { place }: Start) {
  if (typeof place === "string") return Promise.resolve({ folder: place, notes: [] })
  const jobs = jobsOf(context.store)
  return jobs.prepare(id, async (signal) => {
    const onProgress = (line: string) => jobs.setStep(name, line)
    onProgress("making its worktree")
    const { path, notes } = await ensureMemberWorktree(context, { ...place, signal, onProgress })
    return { folder: path, notes: notes.map((note) => `${name}: ${note}`) }
  })
}

async function awaitReadiness({ context, team }: Startup, id: number): Promise<Readiness> {
  const giveUpAt = Date.now() + READY_WITHIN
  for (let polls = 1; ; polls++) {
    const isLast = !context.mayWait() || Date.now() > giveUpAt
    const readsScreen = isLast || polls % POLLS_PER_SCREEN === 0
    const readiness = await readinessOf({ ...context, root: team.root }, id, { readsScreen })
    if (readiness.state !== "starting" || isLast) return readiness
    await delay(POLL_INTERVAL)
  }
}
