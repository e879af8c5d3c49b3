import { basename } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import type { Worktree } from "../../contract/worktree.js"
import { EarshotError, errorMessage } from "../../core/errors.js"
import { openDropbox } from "../../shared/local/dropbox.js"
import { withCommitGrant } from "../launches/commit-grant.js"
import { launchSpec, newLauncher } from "../launches/launcher.js"
import { keepEnvironment, killPane, newSession } from "../launches/tmux.js"
import { sendNotice } from "../mail/notices.js"
import type { PrepareContext } from "../team/context.js"
import { inspectCheckout } from "./checkout.js"
import { connectClient } from "./client-settings.js"
import { type CreateRequest, findByKey, keyHashOf, makePlan, type Plan } from "./create-plan.js"
import { deleteCheckout } from "./folders.js"
import { type Creation, whileCreating } from "./in-progress.js"
import { launchStatus } from "./launch-status.js"
import { withWorktreeLock } from "./lock.js"
import { finishRecord, type Registered, register, undoRegister } from "./membership.js"
import { addCheckout, setUp, withRollback } from "./new-checkout.js"
import { requireLocal } from "./permissions.js"
import { requireCommandExists } from "./program.js"
import { deleteRecord, saveRecord, type WorktreeRecord } from "./records.js"
import { viewWorktree } from "./view.js"

// Creating a worktree changes git, the clients' settings, tmux and the store, and no transaction spans them. So:
//
// 1. All that can be checked is checked first, and the worktree's spec is stored before anything is changed.
// 2. Each step adds its undo to a stack, which is unwound on a failure. After a crash, lock.ts rolls back by the spec.
// 3. The member is added as late as possible, since a member can only be retired, never deleted.
// 4. The tmux pane starts with a launcher, which runs the program only once the member and its prompt exist.
//
// A tool call can't wait for a slow set-up. When its wait is over, the member is added, so that it can be given tasks,
// and the call is answered. The creation goes on, and its creator is told if it fails.

const POLL_INTERVAL = 200

type Made = { record: WorktreeRecord; notes: string[] }

export async function createWorktree(context: PrepareContext, request: CreateRequest): Promise<Worktree> {
  const isToolCall = await context.read(async (call) => {
    requireLocal(call, "create")
    return call.via === "mcp"
  })
  const [{ name }, keyHash] = [request, keyHashOf(request)]
  const waitsFor = (earlier: Creation) => keyHash !== null && earlier.keyHash === keyHash
  const { record, notes } = await new Promise<Made>((answer, refuse) => {
    const done = whileCreating(context.store, { name, keyHash, waitsFor }, (creation) =>
      make(context, creation, request, isToolCall ? answer : null),
    )
    context.keepOpenFor(done.then(answer, refuse))
  })

  // The time that a set-up took doesn't count against the prompt, except where a tool's timeout is running.
  const extra = await context.read(async ({ waits }) =>
    waits.begin(record.hasRecipe && !isToolCall ? (request.wait ?? 0) : 0),
  )
  const mayWait = () => context.mayWait() || !(extra.isOver || context.signal().aborted)
  try {
    while (mayWait() && (await launchStatus(context, record)).isStarting) await delay(POLL_INTERVAL)
  } finally {
    extra.end()
  }
  const worktree = await viewWorktree(context, record)
  return { ...worktree, notes: [...worktree.notes, ...notes] }
}

async function make(
  context: PrepareContext,
  creation: Creation,
  request: CreateRequest,
  answerEarly: ((made: Made) => void) | null,
): Promise<Made> {
  let early: Registered | undefined
  const made = withRollback(context, async (undoStack): Promise<Made> => {
    const plan = await withWorktreeLock<Made | Plan>(context, async (team, recovered) => {
      const earlier = await context.read((call) => findByKey(call, request))
      if (earlier) return { record: earlier, notes: [] }
      const plan = await makePlan(context, team, request)
      const { spec } = plan
      Object.assign(creation, { spec, role: plan.role, isLimited: plan.isLimited })
      await context.store.write((tx) => saveRecord({ tx, root: team.root }, spec))
      undoStack.push(async () => {
        await deleteCheckout(inspectCheckout(team, spec))
        await context.store.write((tx) => deleteRecord(tx, spec.name))
      })
      await addCheckout(spec, plan.choice, plan.env)
      return { ...plan, notes: [...recovered, ...plan.notes] }
    })
    if ("record" in plan) return plan

    const { spec, recipe, env } = plan
    const settingUp = setUp(context, creation, { recipe, cwd: spec.path, env })
    if (answerEarly && !(await endsInTime(context, settingUp))) {
      early = await context
        .change((call) => register(call, spec, plan))
        .catch((cause) => void creation.interruption.abort(cause))
      const record = early?.record
      if (record) undoStack.push(() => context.change((call) => undoRegister(call, record)))
      if (record) answerEarly({ record, notes: plan.notes })
    }
    const { copied } = await settingUp
    const ready = { ...plan, spec: { ...spec, copied } }
    const record = await withWorktreeLock(context, () => startAgent(context, ready, early, undoStack))
    return { record, notes: plan.notes }
  })
  return made.catch(async (cause) => {
    if (early && !creation.isWithdrawn) await reportFailure(context, request.name, cause)
    throw cause
  })
}

async function endsInTime(context: PrepareContext, work: Promise<unknown>): Promise<boolean> {
  const ended = Promise.allSettled([work])
  do if (await Promise.race([ended, delay(POLL_INTERVAL)])) return true
  while (context.mayWait())
  // A caller that has hung up needs no answer.
  return context.signal().aborted
}

async function startAgent(
  context: PrepareContext,
  plan: Plan,
  early: Registered | undefined,
  undoStack: (() => unknown)[],
): Promise<WorktreeRecord> {
  const { team, spec, env, program, args, clients } = plan
  const where = { cwd: spec.path, env }
  if (program?.command) await requireCommandExists(program.command, where)
  for (const client of clients) undoStack.push(connectClient(spec.path, client, team, env))

  // The dropbox is created now, since an agent's sandbox may not let the agent create it.
  openDropbox(team.dir)
  const launcher = newLauncher(team.dir)
  const pane = program && (await newSession(`${basename(team.root)}-${spec.name}`, launcher.argv, where))
  if (pane) undoStack.push(() => killPane(pane, env))
  if (pane) await keepEnvironment(pane, { env, args, dir: team.dir })

  const { record, promptId } = await context.change(async (call) => {
    const { record, promptId } = early ?? (await register(call, spec, plan))
    const started = { ...record, copied: spec.copied, program: program && pane && { ...program, pane } }
    return { record: await finishRecord(call, started, { promptId, hasArgs: args.length > 0 }), promptId }
  })
  if (!early) undoStack.push(() => context.change((call) => undoRegister(call, record)))
  if (!program || !pane) return record
  const invocation = { ...where, args, env: { ...env, EARSHOT_AS: spec.name } }
  const granted = await withCommitGrant(context, { member: record.member, program }, invocation)
  await launcher.start(launchSpec(program, promptId, granted), pane)
  return record
}

function reportFailure(context: PrepareContext, name: string, cause: unknown): Promise<unknown> {
  const why =
    cause instanceof EarshotError && cause.code === "hub_stopping" ? "the hub was stopped." : errorMessage(cause)
  const text = `${name} was not started, and its worktree is removed: ${why}`
  return context.change((call) => sendNotice(call, { to: [call.speaker], kind: "heads_up", mode: "wake", text }))
}
