import type { DeclaredMember } from "../../contract/settings.js"
import { HUB, nameKey } from "../../core/names.js"
import { query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { MemberRow } from "../store/tables/team.js"
import type { ReadTransaction, Transaction } from "../store/transaction.js"
import type { StoredStall } from "./stall-state.js"
import { type Hosting, NO_TURNS, parseTurnColumns, type TurnState } from "./turn-state.js"

/** A member as the hub stores it (`Member` is what callers see). Rows refer to it by id, so it can be renamed. */
export interface Teammate {
  readonly id: number
  readonly name: string
  readonly human: boolean
  readonly role: string | null
  readonly profile: string | null
  readonly groups: readonly string[]
  readonly formerNames: readonly string[]
  /** The member's entry in the settings, as last applied. */
  readonly declared: DeclaredMember | null
  readonly paused: boolean
  readonly retired: boolean
  readonly seenAt: number | null
  /** When the member closed its window or hung up. Valid only while it equals `seenAt`. */
  readonly leftAt: number | null
  readonly report: Report
  /** How many turns mail has started or extended. */
  readonly wakes: number
  /** The message that last woke the member, and whether that turn is still running. */
  readonly cause: (ChainLink & { isCurrent: boolean }) | null
  readonly rest: Rest | null
  readonly expertise: Expertise
  /** Null unless the hub runs the member, or once did. */
  readonly hosting: Hosting | null
  readonly turns: TurnState
  readonly stall: StoredStall | null
}

/** What the router scores a member by, besides its role and profile. */
export interface Expertise {
  readonly skills: readonly string[]
  readonly subjects: readonly string[]
  /** Names. If there are any, the member passes posts on only to these. */
  readonly passesTo: readonly string[]
  /** The member has asked to be offered the posts that are a close call. */
  readonly negotiates: boolean
}

const NO_EXPERTISE: Expertise = { skills: [], subjects: [], passesTo: [], negotiates: false }

export interface Rest {
  readonly since: number
  /** When the member is expected back. Null while that depends on a rate limit with no known end. */
  readonly until: number | null
  readonly cause: "energy" | "limit" | "asked"
  /** What has gone to its buffer meanwhile: the latest tasks, and how many requests from whom. */
  readonly tasks: readonly number[]
  readonly requests: number
  readonly askers: readonly number[]
}

/** A place in a chain of wakes. */
export interface ChainLink {
  readonly chain: number
  readonly depth: number
  readonly message: number
}

/** What an agent, or its client, last reported about the agent. */
export interface Report {
  readonly activity: string | null
  /** The share of its context window that is used. */
  readonly context: number | null
  /** The share of its rate limit that is left, and when that limit resets. */
  readonly headroom: number | null
  readonly headroomUntil: number | null
}

export const NO_REPORT: Report = { activity: null, context: null, headroom: null, headroomUntil: null }

/** The sender of system notices. It is on no roster. */
export const SYSTEM_MEMBER: Teammate = blankTeammate(0, HUB)

export function blankTeammate(id: number, name: string): Teammate {
  const empty = { role: null, profile: null, groups: [], formerNames: [], declared: null, seenAt: null }
  return {
    id,
    name,
    human: false,
    paused: false,
    retired: false,
    report: NO_REPORT,
    leftAt: null,
    wakes: 0,
    cause: null,
    rest: null,
    hosting: null,
    turns: NO_TURNS,
    stall: null,
    expertise: NO_EXPERTISE,
    ...empty,
  }
}

const selectAll = query(({ selectFrom }) => selectFrom("members").selectAll().orderBy("id"))

const update = query(({ updateTable }, p: MemberRow) => {
  const columns = Object.keys(rowOf(SYSTEM_MEMBER)).filter((column) => column !== "id") as (keyof MemberRow)[]
  return updateTable("members")
    .set(Object.fromEntries(columns.map((column) => [column, p[column]])))
    .where("id", "=", p.id)
})

export async function loadTeammates(tx: ReadTransaction): Promise<Teammate[]> {
  return (await tx.all(selectAll)).map((row) => ({
    id: row.id,
    name: row.name,
    human: row.human === 1,
    role: row.role,
    profile: row.profile,
    groups: JSON.parse(row.group_names),
    formerNames: JSON.parse(row.former_names),
    declared: JSON.parse(row.declared ?? "null"),
    paused: row.paused === 1,
    retired: row.retired === 1,
    seenAt: row.seen_at,
    leftAt: row.left_at ?? null,
    wakes: row.wakes,
    cause: JSON.parse(row.cause ?? "null"),
    rest: JSON.parse(row.rest ?? "null"),
    ...parseTurnColumns(row),
    stall: JSON.parse(row.stall ?? "null"),
    expertise: { ...NO_EXPERTISE, ...JSON.parse(row.expertise ?? "{}") },
    report: { ...NO_REPORT, ...JSON.parse(row.report ?? "{}") },
  }))
}

export async function storeTeammate(tx: Transaction, member: Teammate, { isNew }: { isNew: boolean }): Promise<void> {
  await (isNew ? tx.insert("members", [rowOf(member)]) : tx.run(update, rowOf(member)))
}

function rowOf(member: Teammate): MemberRow {
  return {
    id: member.id,
    name: member.name,
    human: asColumn(member.human),
    role: member.role,
    profile: member.profile,
    group_names: JSON.stringify(member.groups),
    former_names: JSON.stringify(member.formerNames),
    declared: member.declared && JSON.stringify(member.declared),
    paused: asColumn(member.paused),
    retired: asColumn(member.retired),
    seen_at: member.seenAt,
    left_at: member.leftAt,
    wakes: member.wakes,
    cause: member.cause && JSON.stringify(member.cause),
    report: JSON.stringify(member.report),
    expertise: JSON.stringify(member.expertise),
    rest: member.rest && JSON.stringify(member.rest),
    hosting: member.hosting && JSON.stringify(member.hosting),
    turns: JSON.stringify(member.turns),
    stall: member.stall && JSON.stringify(member.stall),
  }
}

export function hasRole({ role }: Teammate, roles: readonly string[]): boolean {
  return role !== null && roles.some((wanted) => nameKey(wanted) === nameKey(role))
}
