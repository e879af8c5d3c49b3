import { dirname, relative, sep } from "node:path"
import { filesReleased, filesReserved } from "../../contract/events/work.js"
import type { workOperations } from "../../contract/operations/work.js"
import type { Reservation } from "../../contract/task.js"
import { isoTime } from "../../core/clock.js"
import { formatDuration } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { oneLine, quoted } from "../../core/text.js"
import { realPathOf, worktreeContaining } from "../../shared/local/location.js"
import { query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { ReservationRow } from "../store/tables/work.js"
import { isGuestCall } from "../team/access.js"
import type { Call, Context, Handlers, WriteCall, WriteContext } from "../team/context.js"
import { toStoredPath } from "../team/stored-paths.js"
import type { Teammate } from "../team/teammate.js"
import { covers, isGlob, overlaps, WorkBudget } from "./globs.js"
import { requireUnfinished } from "./permissions.js"
import { describeWorktree, normalizePattern, viewWorktree, worktreeOf } from "./reservation-paths.js"
import { formatTaskId, type StoredTask, unfinishedTasks } from "./tasks.js"

// Every reservation is compared with all that are held, so a guest's must stay few.
const MAX_GUEST_PATTERNS = 200
const MAX_GUEST_GLOBS = 20

const selectCurrent = query(({ db, team }, p: { now: number }) =>
  db
    .selectFrom("reservations")
    .selectAll()
    .where("team", "=", team)
    .where("expires_at", ">", p.now)
    .orderBy("member")
    .orderBy("expires_at"),
)

const remove = query(({ db, team }, p: ReservationRow & { now: number }) =>
  db
    .deleteFrom("reservations")
    .where("team", "=", team)
    .where((eb) =>
      eb.or([
        eb("expires_at", "<=", p.now),
        eb.and([eb("member", "=", p.member), eb("worktree", "=", p.worktree), eb("pattern", "=", p.pattern)]),
      ]),
    ),
)

function current({ tx }: Context): Promise<ReservationRow[]> {
  return tx.all(selectCurrent, { now: tx.now })
}

export const reservationHandlers: Pick<Handlers<typeof workOperations>, "reserve" | "releaseFiles" | "reservations"> = {
  reserve: {
    async run(call, input) {
      const { tx, speaker, settings } = call
      const worktree = worktreeOf(call, input.worktree)
      const patterns = [...new Set(input.patterns.map((written) => normalizePattern(call, worktree, written)))]
      if (patterns.length === 0)
        throw new EarshotError("invalid_input", "there is nothing to reserve.", "Name a path, a folder or a glob.")

      const all = await current(call)
      if (isGuestCall(call))
        requireFewEnough(
          all.filter(({ member }) => member === speaker.id),
          worktree,
          patterns,
        )
      const others = all.filter(({ member }) => member !== speaker.id)
      const effort = new WorkBudget()
      const clashes = patterns.flatMap((pattern) =>
        others.filter((held) => clash(pattern, held.pattern, effort)).map((held) => ({ pattern, held })),
      )
      const refused = clashes.find(({ held }) => held.worktree === worktree)
      if (refused) {
        const hint = `Nothing was reserved. Ask ${call.roster.get(refused.held.member).name}, or work on something else.`
        throw new EarshotError(
          "conflict",
          `${quoted(refused.pattern)} overlaps ${describeHold(call, refused.held)}.`,
          hint,
        )
      }

      const task = input.task === undefined ? await activeTaskOf(call) : await requireUnfinished(call, input.task)
      const wanted = input.for ?? settings.timing.reservation
      const granted = isGuestCall(call) ? Math.min(wanted, settings.timing.reservation) : wanted
      const rows = patterns.map((pattern) => ({
        member: speaker.id,
        worktree,
        pattern,
        task: task?.number ?? null,
        expires_at: tx.now + granted,
        by_token: asColumn(isGuestCall(call)),
      }))
      for (const row of rows) await tx.run(remove, { ...row, now: tx.now })
      await tx.insert("reservations", rows)
      tx.emit(filesReserved, { actor: speaker }, { count: rows.length })
      const warnings = clashes.map(
        ({ pattern, held }) =>
          `In ${describeWorktree(call, held.worktree)}, ${quoted(pattern)} overlaps ${describeHold(call, held)}. The merge may conflict.`,
      )
      if (granted < wanted)
        warnings.push(`A token reserves for at most ${formatDuration(granted)} at a time. Reserve again to renew.`)
      return { reservations: await heldBySpeaker(call), warnings }
    },
  },

  releaseFiles: {
    async run(call, input) {
      const { speaker } = call
      const worktree = worktreeOf(call, input.worktree)
      const patterns = input.patterns?.map((written) => normalizePattern(call, worktree, written)) ?? []
      const effort = new WorkBudget()
      const isMeant = (held: ReservationRow) =>
        held.worktree === worktree &&
        patterns.some((pattern) => pattern === held.pattern || covers(pattern, held.pattern.replace(/\/$/, ""), effort))
      // A human can free the files of an agent that has gone, by naming them.
      const released = (await current(call)).filter((held) =>
        patterns.length === 0
          ? held.member === speaker.id
          : (speaker.human || held.member === speaker.id) && isMeant(held),
      )
      await end(call, released, speaker)
      return { reservations: await heldBySpeaker(call), released: released.map((row) => viewReservation(call, row)) }
    },
  },

  reservations: {
    run: async (call) => ({ reservations: (await current(call)).map((row) => viewReservation(call, row)) }),
  },
}

export async function endReservationsOf(context: WriteContext, { number }: StoredTask): Promise<void> {
  await end(
    context,
    (await current(context)).filter(({ task }) => task === number),
  )
}

/** Returns how many. */
export async function endReservationsHeldBy(context: WriteContext, holder: number): Promise<number> {
  const rows = (await current(context)).filter(({ member }) => member === holder)
  await end(context, rows)
  return rows.length
}

/** Returns how many. Those that are not known to have been made locally count too. */
export async function endReservationsMadeByToken(context: WriteContext, holder: number): Promise<number> {
  const rows = (await current(context)).filter(({ member, by_token }) => member === holder && by_token !== 0)
  await end(context, rows)
  return rows.length
}

/** One line on whom to ask, if another member has reserved any of these files. */
export async function reservationWarning(
  context: Context,
  editor: number,
  files: readonly string[],
): Promise<string | null> {
  const others = (await current(context)).filter(({ member }) => member !== editor)
  for (const file of others.length > 0 ? files.map(realPathOf) : []) {
    const folder = context.root && worktreeContaining(context.root, dirname(file))
    if (!folder) continue
    const worktree = toStoredPath(context.root, folder)
    const path = relative(folder, file).replaceAll(sep, "/")
    const held = others.find((row) => row.worktree === worktree && isReservedBy(row.pattern, path))
    if (held) return describeReservedFile(path, context.roster.get(held.member).name, held.expires_at - context.tx.now)
  }
  return null
}

export function isReservedBy(pattern: string, path: string): boolean {
  return covers(pattern, path) || path.startsWith(`${pattern}/`)
}

export function describeReservedFile(path: string, holder: string, left: number): string {
  return `earshot: ${oneLine(path, 200)} is reserved by ${holder} for another ${formatDuration(left)}. Ask ${holder} before you edit it.`
}

async function end({ tx, roster }: WriteContext, rows: readonly ReservationRow[], by?: Teammate): Promise<void> {
  for (const row of rows) await tx.run(remove, { ...row, now: tx.now })
  if (rows[0]) tx.emit(filesReleased, { actor: by ?? roster.get(rows[0].member) }, { count: rows.length })
}

function clash(a: string, b: string, effort: WorkBudget): boolean {
  // What we took for a file may be a folder with a dot in its name.
  return overlaps(a, b, effort) || a.startsWith(`${b}/`) || b.startsWith(`${a}/`)
}

function requireFewEnough(own: readonly ReservationRow[], worktree: string, patterns: readonly string[]): void {
  const kept = own.filter((row) => row.worktree !== worktree || !patterns.includes(row.pattern))
  const all = [...kept.map(({ pattern }) => pattern), ...patterns]
  if (all.length <= MAX_GUEST_PATTERNS && all.filter(isGlob).length <= MAX_GUEST_GLOBS) return
  throw new EarshotError(
    "forbidden",
    `a token may hold at most ${MAX_GUEST_PATTERNS} reservations, of which ${MAX_GUEST_GLOBS} may be globs.`,
    "Nothing was reserved. Release some, or reserve their folder.",
  )
}

async function activeTaskOf({ tx, speaker }: WriteCall): Promise<StoredTask | undefined> {
  const active = (await unfinishedTasks(tx)).filter(({ owner, state }) => owner === speaker.id && state === "active")
  return active.sort((a, b) => (a.claimedAt ?? 0) - (b.claimedAt ?? 0)).at(-1)
}

async function heldBySpeaker(call: WriteCall): Promise<Reservation[]> {
  return (await current(call))
    .filter(({ member }) => member === call.speaker.id)
    .map((row) => viewReservation(call, row))
}

function describeHold({ tx, roster }: Context, { member, pattern, expires_at }: ReservationRow): string {
  return `${quoted(pattern)}, which ${roster.get(member).name} has reserved until ${isoTime(expires_at).replace(/\.\d+/, "")} (${formatDuration(expires_at - tx.now)} from now)`
}

function viewReservation(call: Call, { member, worktree, pattern, task, expires_at }: ReservationRow): Reservation {
  return {
    pattern,
    holder: call.roster.get(member).name,
    worktree: viewWorktree(call, worktree),
    task: task === null ? null : formatTaskId(task),
    expiresAt: isoTime(expires_at),
  }
}
