import { dirname, relative, sep } from "node:path"
import type { ReservationEnd } from "../../contract/events/work.js"
import type { workOperations } from "../../contract/operations/work.js"
import type { Reservation } from "../../contract/task.js"
import { isoTime } from "../../core/clock.js"
import { formatDuration } from "../../core/duration.js"
import { EarshotError } from "../../core/errors.js"
import { oneLine, quoted } from "../../core/text.js"
import { realPathOf } from "../../shared/local/location.js"
import { locateInTeam } from "../../shared/local/repositories.js"
import { query } from "../store/query.js"
import { asColumn } from "../store/tables/flag.js"
import type { ReservationRow } from "../store/tables/work.js"
import { setTimer } from "../store/timers.js"
import { isGuestCall } from "../team/access.js"
import type { Call, Context, Handlers, WriteCall, WriteContext } from "../team/context.js"
import { fromStoredPath, toLinkedPath } from "../team/stored-paths.js"
import type { Teammate } from "../team/teammate.js"
import { covers, isGlob, overlaps, WorkBudget } from "./globs.js"
import { requireUnfinished } from "./permissions.js"
import { logEnded, logReserved } from "./reservation-log.js"
import { describeWorktree, repositoryOf, storedTarget, storedWorktree, viewWorktree } from "./reservation-paths.js"
import { activeTasksOf, formatTaskId, type StoredTask } from "./tasks.js"

// Every reservation is compared with all that are held, so a guest's must stay few.
const MAX_GUEST_PATTERNS = 200
const MAX_GUEST_GLOBS = 20

const selectCurrent = query(({ selectFrom }, p: { now: number }) =>
  selectFrom("reservations").selectAll().where("expires_at", ">", p.now).orderBy("member").orderBy("expires_at"),
)

const selectNewlyExpired = query(({ selectFrom }, p: { now: number }) =>
  selectFrom("reservations")
    .selectAll()
    .where("expires_at", "<=", p.now)
    .where("expiry_logged", "is", null)
    .orderBy("member")
    .orderBy("pattern"),
)

const markExpired = query(({ updateTable }, p: { now: number }) =>
  updateTable("reservations").set({ expiry_logged: 1 }).where("expires_at", "<=", p.now),
)

const removeExpired = query(({ deleteFrom }, p: { now: number }) =>
  deleteFrom("reservations").where("expires_at", "<=", p.now),
)

const remove = query(({ deleteFrom }, p: ReservationRow) =>
  deleteFrom("reservations")
    .where("member", "=", p.member)
    .where("worktree", "=", p.worktree)
    .where("pattern", "=", p.pattern),
)

/** A reservation ends without it. It only puts the expiry in the log, which can wait for the next start. */
export const EXPIRY_TIMER = { kind: "reservation_expiry", subject: 0 }

function listReservations({ tx }: Context): Promise<ReservationRow[]> {
  return tx.all(selectCurrent, { now: tx.now })
}

export const reservationHandlers = {
  reserve: {
    async run(call, input) {
      const { tx, speaker, settings } = call
      const { worktree, patterns: given } = storedTarget(call, input.worktree, input.patterns)
      const patterns = [...new Set(given)]
      if (patterns.length === 0)
        throw new EarshotError("invalid_input", "there is nothing to reserve.", "Name a path, a folder or a glob.")

      const all = await listReservations(call)
      const own = all.filter(({ member }) => member === speaker.id)
      if (isGuestCall(call)) requireWithinGuestLimits(own, worktree, patterns)
      const repositories = repositoriesOf(call, [{ worktree }, ...all])
      const others = all.filter(
        (held) => held.member !== speaker.id && repositories.get(held.worktree) === repositories.get(worktree),
      )
      const budget = new WorkBudget()
      const clashes = patterns.flatMap((pattern) =>
        others
          .filter((held) => clash(pattern, held.pattern, budget))
          .map((held) => ({ held, text: `${quoted(pattern)} overlaps ${describeReservation(call, held)}.` })),
      )
      const refused = clashes.find(({ held }) => held.worktree === worktree)
      if (refused) {
        const hint = `Nothing was reserved. Ask ${call.roster.get(refused.held.member).name}, or work on something else.`
        throw new EarshotError("conflict", refused.text, hint)
      }

      const task = input.task === undefined ? await lastClaimedTask(call) : await requireUnfinished(call, input.task)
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
      await logExpired(call)
      await tx.run(removeExpired, { now: tx.now })
      for (const row of rows) await tx.run(remove, row)
      await tx.insert("reservations", rows)
      await logReserved(call, speaker, rows, granted)
      await scheduleExpiry(call)
      const warnings = clashes.map(
        ({ held, text }) => `In ${describeWorktree(call, held.worktree)}, ${text} The merge may conflict.`,
      )
      if (granted < wanted)
        warnings.push(`A token reserves for at most ${formatDuration(granted)} at a time. Reserve again to renew.`)
      return { reservations: await heldBySpeaker(call), warnings }
    },
  },

  releaseFiles: {
    async run(call, input) {
      const { speaker } = call
      const { worktree, patterns } = storedTarget(call, input.worktree, input.patterns)
      const budget = new WorkBudget()
      const isNamed = (held: ReservationRow) =>
        held.worktree === worktree &&
        patterns.some((pattern) => pattern === held.pattern || covers(pattern, held.pattern.replace(/\/$/, ""), budget))
      // A human can free the files of an agent that has gone, by naming them.
      const isReleased = (held: ReservationRow) =>
        patterns.length === 0
          ? held.member === speaker.id
          : (speaker.human || held.member === speaker.id) && isNamed(held)
      const released = await removeReservations(call, isReleased, "released", speaker)
      return { reservations: await heldBySpeaker(call), released: viewReservations(call, released) }
    },
  },

  reservations: {
    run: async (call) => ({ reservations: viewReservations(call, await listReservations(call)) }),
  },
} satisfies Partial<Handlers<typeof workOperations>>

export async function endReservationsOf(context: WriteContext, { number }: StoredTask): Promise<void> {
  await removeReservations(context, ({ task }) => task === number, "task")
}

/** Returns how many were ended. */
export async function endReservationsHeldBy(
  context: WriteContext,
  holder: number,
  why: "retired" | "erased" = "retired",
): Promise<number> {
  return (await removeReservations(context, ({ member }) => member === holder, why)).length
}

/** `test` is given a stored worktree. Returns how many were ended. */
export async function endReservationsIn(call: WriteCall, test: (worktree: string) => boolean): Promise<number> {
  return (await removeReservations(call, ({ worktree }) => test(worktree), "unlinked", call.speaker)).length
}

/** `moved` gives the place that a worktree has now, for those of a linked repository that has moved. */
export async function moveReservations(context: WriteContext, moved: (worktree: string) => string): Promise<void> {
  const { tx, root } = context
  for (const row of await listReservations(context)) {
    const before = fromStoredPath(root, row.worktree)
    if (moved(before) === before) continue
    const after = { ...row, worktree: toLinkedPath(root, moved(before)) }
    for (const one of [row, after]) await tx.run(remove, one)
    await tx.insert("reservations", [after])
  }
}

/** Also ends those whose origin wasn't recorded. Returns how many were ended. */
export async function endReservationsMadeByToken(context: WriteContext, holder: number): Promise<number> {
  return (
    await removeReservations(context, ({ member, by_token }) => member === holder && by_token !== 0, "locked_out")
  ).length
}

/** One line on whom to ask, if another member has reserved any of these files. */
export async function reservationWarning(
  context: Context,
  editor: number,
  files: readonly string[],
): Promise<string | null> {
  const { root, dir } = context
  const others = (await listReservations(context)).filter(({ member }) => member !== editor)
  for (const file of others.length > 0 ? files.map(realPathOf) : []) {
    const folder = root && dir && locateInTeam({ root, dir }, dirname(file))?.worktree
    if (!folder) continue
    const worktree = storedWorktree(context, folder)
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

export async function expireReservations(context: WriteContext): Promise<void> {
  await logExpired(context)
  await context.tx.run(markExpired, { now: context.tx.now })
  await scheduleExpiry(context)
}

async function logExpired(context: WriteContext): Promise<void> {
  await logEnded(context, await context.tx.all(selectNewlyExpired, { now: context.tx.now }), "expired")
}

async function scheduleExpiry(context: WriteContext): Promise<void> {
  const rows = await listReservations(context)
  const due = rows.reduce((earliest, { expires_at }) => Math.min(earliest, expires_at), Number.POSITIVE_INFINITY)
  if (rows.length > 0) await setTimer(context.tx, EXPIRY_TIMER, due, { canWait: true })
}

async function removeReservations(
  context: WriteContext,
  test: (row: ReservationRow) => boolean,
  why: ReservationEnd,
  by?: Teammate,
): Promise<ReservationRow[]> {
  const rows = (await listReservations(context)).filter(test)
  for (const row of rows) await context.tx.run(remove, row)
  await logEnded(context, rows, why, by)
  return rows
}

function clash(a: string, b: string, budget: WorkBudget): boolean {
  // A pattern that was taken for a file may be a folder with a dot in its name.
  return overlaps(a, b, budget) || a.startsWith(`${b}/`) || b.startsWith(`${a}/`)
}

function requireWithinGuestLimits(own: readonly ReservationRow[], worktree: string, patterns: readonly string[]): void {
  const kept = own.filter((row) => row.worktree !== worktree || !patterns.includes(row.pattern))
  const all = [...kept.map(({ pattern }) => pattern), ...patterns]
  if (all.length <= MAX_GUEST_PATTERNS && all.filter(isGlob).length <= MAX_GUEST_GLOBS) return
  throw new EarshotError(
    "forbidden",
    `a token may hold at most ${MAX_GUEST_PATTERNS} reservations, of which ${MAX_GUEST_GLOBS} may be globs.`,
    "Nothing was reserved. Release some, or reserve their folder.",
  )
}

async function lastClaimedTask({ tx, speaker }: WriteCall): Promise<StoredTask | undefined> {
  return (await activeTasksOf(tx, speaker.id)).sort((a, b) => (a.claimedAt ?? 0) - (b.claimedAt ?? 0)).at(-1)
}

async function heldBySpeaker(call: WriteCall): Promise<Reservation[]> {
  const own = (await listReservations(call)).filter(({ member }) => member === call.speaker.id)
  return viewReservations(call, own)
}

function describeReservation({ tx, roster }: Context, { member, pattern, expires_at }: ReservationRow): string {
  return `${quoted(pattern)}, which ${roster.get(member).name} has reserved until ${isoTime(expires_at).replace(/\.\d+/, "")} (${formatDuration(expires_at - tx.now)} from now)`
}

/** Each worktree's repository. Finding one reads files, and many reservations share a worktree. */
function repositoriesOf(context: Context, rows: readonly { worktree: string }[]): Map<string, string | null> {
  const worktrees = new Set(rows.map(({ worktree }) => worktree))
  return new Map([...worktrees].map((worktree) => [worktree, repositoryOf(context, worktree)]))
}

function viewReservations(call: Call, rows: readonly ReservationRow[]): Reservation[] {
  const repositories = repositoriesOf(call, rows)
  return rows.map(({ member, worktree, pattern, task, expires_at }) => ({
    pattern,
    holder: call.roster.get(member).name,
    worktree: viewWorktree(call, worktree),
    repository: repositories.get(worktree) ?? undefined,
    task: task === null ? null : formatTaskId(task),
    expiresAt: isoTime(expires_at),
  }))
}
