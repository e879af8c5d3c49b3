import { counted, listed, oneLine } from "../../core/text.js"
import type { Conflict, Overlap } from "../overlap.js"
import { describeFiles } from "./worktree.js"

// Formats overlaps, for terminals and models alike.

const CONFLICTS_SHOWN = 3

export const NO_OVERLAPS = "No two members change the same file."

/** As in "ada (feat/orders)". A branch that has its member's name isn't repeated. */
export function describeSide({ members, branch }: Overlap["sides"][number]): string {
  const names = members.length > 3 ? `${members.slice(0, 2).join("/")}/…` : members.join("/")
  return branch === null || branch === names ? names : `${names} (${branch})`
}

export function describeSides({ sides, repository }: Pick<Overlap, "sides" | "repository">): string {
  return `${repository ? `[${repository}] ` : ""}${listed(sides.map(describeSide))}`
}

export function describeConflict(conflict: Conflict): string {
  return oneLine(`${describeSides(conflict)} conflict in ${describeFiles(conflict.conflicts)}.`)
}

/** The line that ends a list which leaves out this many, if it leaves out any. */
export function describeMoreConflicts(count: number): string[] {
  return count > 0 ? [`earshot overlaps lists ${counted(count, "more conflict")}.`] : []
}

/** For the status. */
export function describeConflicts(all: readonly Conflict[]): string[] {
  return [
    ...all.slice(0, CONFLICTS_SHOWN).map(describeConflict),
    ...describeMoreConflicts(all.length - CONFLICTS_SHOWN),
  ]
}

/** A line for each pair, for a model. */
export function describeOverlaps({ overlaps, notes }: { overlaps: Overlap[]; notes: string[] }): string[] {
  const lines = overlaps.map((one) => {
    const conflicts = new Set(one.conflicts)
    const others = one.files.filter((file) => !conflicts.has(file))
    const facts = [
      conflicts.size > 0 && `conflict in ${describeFiles(one.conflicts)}`,
      others.length > 0 && `both change ${describeFiles(others)}`,
    ]
    return `${describeSides(one)}: ${facts.filter(Boolean).join("; ")}.`
  })
  return [...(lines.length > 0 || notes.length > 0 ? lines : [NO_OVERLAPS]), ...notes]
}
