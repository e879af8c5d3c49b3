import { query } from "../store/query.js"
import type { AccessRow } from "../store/tables/team.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { Call, Context, WriteCall } from "./context.js"
import { isHosted } from "./hosting.js"
import { listSeats } from "./seats.js"
import { hasRole, type Teammate } from "./teammate.js"

// How each agent last reached the hub: locally or with a token. An agent that works on the hub's machine may also have
// a token, and must not lose its work when that token ends.

/** A guest is an agent that calls with a token. */
export function isGuestCall({ speaker, isLocal }: Pick<Call, "speaker" | "isLocal">): boolean {
  return !isLocal && !speaker.human
}

export function guestOf(call: Call): Teammate | undefined {
  return isGuestCall(call) ? call.speaker : undefined
}

/** A guest may not see folders on the hub's machine, unless its role puts it in charge of worktrees. */
export function maySeeFolders(call: Pick<Call, "speaker" | "isLocal">): boolean {
  return !isGuestCall(call) || hasRole(call.speaker, ["lead", "anchor"])
}

const selectAll = query(({ selectFrom }) => selectFrom("member_access").select(["member", "access"]))

const upsert = query(({ db, team }, p: AccessRow) =>
  db
    .insertInto("member_access")
    .values({ team, member: p.member, access: p.access })
    .onConflict((conflict) => conflict.columns(["team", "member"]).doUpdateSet({ access: p.access })),
)

async function loadAccess(tx: ReadTransaction): Promise<Map<number, AccessRow["access"]>> {
  return new Map((await tx.all(selectAll)).map(({ member, access }) => [member, access]))
}

export async function setAccess(tx: Transaction, member: number, access: AccessRow["access"]): Promise<void> {
  const known = await tx.cached(loadAccess)
  if (known.get(member) === access) return
  await tx.run(upsert, { member, access })
  known.set(member, access)
}

export async function recordAccess({ tx, speaker, isLocal }: WriteCall): Promise<void> {
  if (!speaker.human) await setAccess(tx, speaker.id, isLocal ? "local" : "token")
}

/** Whether a member needs no token: the hub runs it, it has a client here, or its latest write was local. */
export async function worksLocally({ tx, sessions }: Context, member: Teammate): Promise<boolean> {
  const session = sessions.of(member.id)
  return (
    isHosted(member) ||
    (session !== undefined && !session.remote) ||
    (await tx.cached(loadAccess)).get(member.id) === "local" ||
    (await listSeats(tx)).some((seat) => seat.member === member.id && seat.connected)
  )
}

/** The ids of the guests whose last token has ended, and which have not come back since. */
export async function findLockedOut(context: Context, members: readonly Teammate[]): Promise<number[]> {
  const known = await context.tx.cached(loadAccess)
  const ids: number[] = []
  for (const member of members)
    if (known.get(member.id) === "ended" && !(await worksLocally(context, member))) ids.push(member.id)
  return ids
}

/** What an agent prints and runs may hold secrets, so only humans and leads see it, and no guest. */
export function maySeeAgentsWords(call: Pick<Call, "speaker" | "isLocal">): boolean {
  return !isGuestCall(call) && (call.speaker.human || hasRole(call.speaker, ["lead"]))
}
