import { existsSync } from "node:fs"
import type { Place } from "../../contract/session.js"
import { placeOf } from "../../shared/local/location.js"
import { locateInTeam } from "../../shared/local/repositories.js"
import { query } from "../store/query.js"
import type { WorkplaceRow } from "../store/tables/overlaps.js"
import type { ReadTransaction } from "../store/transaction.js"
import type { Context, WriteContext } from "./context.js"
import { THIS_MACHINE } from "./sessions.js"
import { fromStoredPath, toStoredPath } from "./stored-paths.js"
import { notifyWorkers } from "./team-services.js"
import type { Teammate } from "./teammate.js"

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

async function loadAll(tx: ReadTransaction): Promise<Map<number, StoredWorkplace>> {
  return new Map((await tx.all(selectAll)).map(({ member, details }) => [member, JSON.parse(details)]))
}

/** Names the clone that this hub runs in, since hubs that share a database may each have their own. */
export function siteOf({ isShared, root }: Context): string {
  return isShared ? `${THIS_MACHINE}:${root}` : ""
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

/** Null for a folder outside the team's repositories. */
export function workplaceAt({ root, dir }: Context, folder: string): Workplace | null {
  const found = root !== null && dir !== null ? locateInTeam({ root, dir }, folder) : null
  const place = found && placeOf(found.worktree)
  return place ? { ...place, repository: found.repository.root } : null
}

/** Takes note of where a local call or a hook came from. It writes only if the agent has moved or changed its branch. */
export async function noteWorkplace(change: WriteContext, member: Teammate, place: Place | undefined): Promise<void> {
  if (!place || member.human) return
  const { tx, root, sessions } = change
  const all = await tx.cached(loadAll)
  const session = sessions.of(member.id)
  const isNewWindow = session !== undefined && session.id !== all.get(member.id)?.session
  const known = isNewWindow ? workplaceAt(change, session.worktree) : await lastWorkplaceOf(change, member.id)
  const isThere = known?.worktree === place.worktree
  if (isThere && !isNewWindow && known.branch === place.branch) return

  const found = workplaceAt(change, place.worktree)
  const hasMoved = found && (!known || isThere || (await isMove(change, member, known, found)))
  const next = hasMoved ? found : isNewWindow ? known : null
  if (!next) return
  const [worktree, repository] = [toStoredPath(root, next.worktree), toStoredPath(root, next.repository)]
  const stored = { worktree, repository, branch: next.branch, site: siteOf(change), session: session?.id ?? null }
  await tx.run(upsert, { member: member.id, details: JSON.stringify(stored) })
  all.set(member.id, stored)
  notifyWorkers(tx)
}

/** A command from the main worktree, or from another agent's, is a visit: reviewers look around, and people use `--as`. */
async function isMove(context: Context, member: Teammate, from: Workplace, to: Workplace): Promise<boolean> {
  if (!existsSync(from.worktree)) return true
  if (to.worktree === to.repository) return false
  const session = context.sessions.of(member.id)
  if (!session) return true
  // A client that was started in the main worktree may make one for itself, and go on in there.
  const others = context.roster.agents.filter(({ id }) => id !== member.id)
  for (const { id } of others) if ((await lastWorkplaceOf(context, id))?.worktree === to.worktree) return false
  return session.worktree === from.repository
}
