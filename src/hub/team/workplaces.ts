import { existsSync } from "node:fs"
import type { Place } from "../../contract/session.js"
import { placeOf } from "../../shared/local/location.js"
import { locateInTeam } from "../../shared/local/repositories.js"
import { query } from "../store/query.js"
import type { WorkplaceRow } from "../store/tables/overlaps.js"
import type { ReadTransaction } from "../store/transaction.js"
import type { Context, WriteContext } from "./context.js"
import { listSeats } from "./seats.js"
import { isOnThisMachine, THIS_MACHINE } from "./sessions.js"
import { fromStoredPath, toLinkedPath, toStoredPath } from "./stored-paths.js"
import { notifyWorkers } from "./team-services.js"
import { hasRole, type Teammate } from "./teammate.js"

/** The worktree in which an agent last worked. It outlasts the agent's window, and the worktree too. */
export interface Workplace extends Place {
  /** The main worktree of its repository. */
  repository: string
}

interface StoredWorkplace extends Workplace {
  site: string
  /** The window that the agent had open then. */
  session: number | null
}

const selectAll = query(({ selectFrom }) => selectFrom("workplaces").select(["member", "details"]))

const upsert = query(({ db, team }, p: WorkplaceRow) =>
  db
    .insertInto("workplaces")
    .values({ team, member: p.member, details: p.details })
    .onConflict((conflict) => conflict.columns(["team", "member"]).doUpdateSet({ details: p.details })),
)

const remove = query(({ deleteFrom }, p: { member: number }) => deleteFrom("workplaces").where("member", "=", p.member))

const selectWorktree = query(({ selectFrom }, p: { member: number }) =>
  selectFrom("worktrees").select("details").where("member", "=", p.member),
)

async function loadAll(tx: ReadTransaction): Promise<Map<number, StoredWorkplace>> {
  return new Map((await tx.all(selectAll)).map(({ member, details }) => [member, JSON.parse(details)]))
}

/** Names the clone that this hub runs in, since hubs that share a database may each have their own. */
export function siteOf({ isShared, root }: Context): string {
  return isShared ? `${THIS_MACHINE}:${root}` : ""
}

/** The folder in which the member's window or program works on this machine, or else the worktree made for it. */
export async function homeOf(context: Context, member: Teammate): Promise<string | null> {
  const { tx, root, sessions } = context
  const session = sessions.of(member.id)
  if (session) {
    if (!isOnThisMachine(session)) return null
    const last = (await tx.cached(loadAll)).get(member.id)
    const movedTo = last?.session === session.id && fromStoredPath(root, last.worktree)
    return movedTo && existsSync(movedTo) ? movedTo : session.worktree
  }
  const run = member.declared?.run
  const { launch } = member.turns
  const hosted = run?.by === "acp" || run?.by === "command" ? (run.cwd ?? ".") : undefined
  const folder = hosted ?? (launch?.machine === THIS_MACHINE ? launch.folder : await worktreeMadeFor(tx, member.id))
  return folder === undefined ? null : fromStoredPath(root, folder)
}

/** A stored path. A worktree has no seats while no client is connected. */
async function worktreeMadeFor(tx: ReadTransaction, member: number): Promise<string | undefined> {
  const seat = (await listSeats(tx)).find((one) => one.member === member && one.worktree !== ".")
  if (seat) return seat.worktree
  const [made] = await tx.all(selectWorktree, { member })
  return made && JSON.parse(made.details).path
}

export async function lastWorkplaceOf(context: Context, member: number): Promise<Workplace | undefined> {
  const stored = (await context.tx.cached(loadAll)).get(member)
  if (stored?.site !== siteOf(context)) return undefined
  const [worktree, repository] = [stored.worktree, stored.repository].map((path) => fromStoredPath(context.root, path))
  return { worktree, repository, branch: stored.branch } as Workplace
}

export async function forgetWorkplace({ tx }: WriteContext, member: number): Promise<void> {
  if ((await tx.cached(loadAll)).delete(member)) await tx.run(remove, { member })
}

/** For a linked repository that has been moved. `moved` gives a path's new place. */
export async function moveWorkplaces(change: WriteContext, moved: (path: string) => string): Promise<void> {
  for (const [member, { session }] of await change.tx.cached(loadAll)) {
    const last = await lastWorkplaceOf(change, member)
    if (last)
      await save(change, member, session, {
        ...last,
        worktree: moved(last.worktree),
        repository: moved(last.repository),
      })
  }
}

async function save(change: WriteContext, member: number, session: number | null, place: Workplace): Promise<void> {
  const { tx, root } = change
  const toStored = place.repository === root ? toStoredPath : toLinkedPath
  const [worktree, repository] = [toStored(root, place.worktree), toStored(root, place.repository)]
  const stored = { worktree, repository, branch: place.branch, site: siteOf(change), session }
  const all = await tx.cached(loadAll)
  await tx.run(upsert, { member, details: JSON.stringify(stored) })
  all.set(member, stored)
  notifyWorkers(tx)
}

/** Null for a folder outside the team's repositories. */
export function workplaceAt({ root, dir }: Context, folder: string): Workplace | null {
  const found = root !== null && dir !== null ? locateInTeam({ root, dir }, folder) : null
  const place = found && placeOf(found.worktree)
  return place ? { ...place, repository: found.repository.root } : null
}

/** Takes note of where a local call or a hook came from. It writes only if the agent has moved or changed its branch. */
export async function noteWorkplace(change: WriteContext, member: Teammate, place: Place | undefined): Promise<void> {
  if (!place || member.human) return
  const { tx, sessions } = change
  const all = await tx.cached(loadAll)
  const session = sessions.of(member.id)
  const isNewWindow = session !== undefined && session.id !== all.get(member.id)?.session
  const known = isNewWindow ? workplaceAt(change, session.worktree) : await lastWorkplaceOf(change, member.id)
  const isThere = known?.worktree === place.worktree
  if (isThere && !isNewWindow && known.branch === place.branch) return

  const found = workplaceAt(change, place.worktree)
  const hasMoved = found && (isThere || (await isMove(change, member, known, found)))
  const next = hasMoved ? found : isNewWindow ? known : null
  if (next) await save(change, member.id, session?.id ?? null, next)
}

/** A command from the main worktree, or from another agent's, is a visit: reviewers look around, and people use `--as`. */
async function isMove(
  context: Context,
  member: Teammate,
  from: Workplace | null | undefined,
  to: Workplace,
): Promise<boolean> {
  const isMain = to.worktree === to.repository
  // Agents may share a worktree from the start, but those who lead or review only come by.
  if (!from || !existsSync(from.worktree))
    return isMain || !hasRole(member, ["lead", "reviewer"]) || !(await isAnothers(context, member, to))
  if (isMain || (await isAnothers(context, member, to))) return false
  // A client that was started in the main worktree may make one for itself, and go on in there.
  const session = context.sessions.of(member.id)
  return !session || session.worktree === from.repository
}

async function isAnothers(context: Context, member: Teammate, { worktree }: Workplace): Promise<boolean> {
  for (const other of context.roster.agents.filter(({ id }) => id !== member.id)) {
    const last = await lastWorkplaceOf(context, other.id)
    // `connect` makes a member with no role for every worktree, and most of those are never used.
    if ((last?.worktree ?? (other.role && (await homeOf(context, other)))) === worktree) return true
  }
  return false
}
