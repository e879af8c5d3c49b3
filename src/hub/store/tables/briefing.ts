export interface SnapshotRow {
  /** The SHA-256 of the file, by which messages name it. */
  hash: string
  base64: string
}

export interface WorktreeRow {
  name: string
  /** Null while it is being made. */
  member: number | null
  details: string
}

export interface BriefingRows {
  snapshots: SnapshotRow
  /** The files of erased messages, until they are gone from the disk too. `path` is JSON. */
  files_to_erase: { hash: string; path: string }
  worktrees: WorktreeRow
}
