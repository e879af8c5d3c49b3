export interface WorkplaceRow {
  member: number
  details: string
}

/** The conflicts between the worktrees of one clone, and who has been told of them. */
export interface ConflictsRow {
  site: string
  details: string
}

export interface OverlapRows {
  workplaces: WorkplaceRow
  conflicts: ConflictsRow
}
