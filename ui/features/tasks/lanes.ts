// Lays out what waits for what as git lays out a history: one task to a row, and lines that run down in lanes beside
// them. That takes the same width for any number of tasks. A lane leads from all its sources to all its targets, so
// many tasks that wait for one share a lane, and so do many for which one waits.

export interface Node {
  id: string
  waitingFor: readonly string[]
}

export interface Line {
  lane: number
  /** The tasks above that it comes from. */
  sources: readonly string[]
}

export interface RowLayout {
  /** The lane of the task's dot. */
  lane: number
  /** The lines that run past the row. */
  passing: Line[]
  /** The lines that lead to its task. */
  incoming: Line[]
  /** The line that leaves its task, or that its task joins. */
  outgoing: Line | null
}

interface Lane {
  sources: readonly string[]
  targets: Set<string>
}

/** Each task must come after those that it waits for. `isWhole` is false if some lines found no room. */
export function layOut(nodes: readonly Node[], maxLanes: number): { rows: RowLayout[]; isWhole: boolean } {
  const targetsOf = new Map(nodes.map(({ id }) => [id, new Set<string>()]))
  for (const { id, waitingFor } of nodes) for (const source of waitingFor) targetsOf.get(source)?.add(id)
  const lanes: (Lane | null)[] = Array(maxLanes).fill(null)
  const linesOf = (test: (lane: Lane) => boolean) =>
    lanes.flatMap((one, lane) => (one && test(one) ? [{ lane, sources: one.sources }] : []))
  let isWhole = true

  const rows = nodes.map(({ id }): RowLayout => {
    const incoming = linesOf(({ targets }) => targets.has(id))
    for (const { lane } of incoming) {
      lanes[lane]?.targets.delete(id)
      if (lanes[lane]?.targets.size === 0) lanes[lane] = null
    }
    const passing = linesOf(() => true)
    const lane = incoming.find((line) => !lanes[line.lane])?.lane ?? lanes.indexOf(null)
    const targets = targetsOf.get(id) ?? new Set()
    if (targets.size === 0) return { lane, passing, incoming, outgoing: null }

    const [shared] = linesOf(
      (other) => other.targets.size === targets.size && [...targets].every((one) => other.targets.has(one)),
    )
    // One lane stays free, for the dots.
    const hasRoom = shared !== undefined || passing.length < maxLanes - 1
    const outgoing = hasRoom ? { lane: shared?.lane ?? lane, sources: [...(shared?.sources ?? []), id] } : null
    if (outgoing) lanes[outgoing.lane] = { sources: outgoing.sources, targets }
    else isWhole = false
    return { lane, passing, incoming, outgoing }
  })
  return { rows, isWhole }
}
