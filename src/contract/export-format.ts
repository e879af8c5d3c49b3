// An export is JSON Lines: the header, then `{ table, row }` for each row, then the footer. Rows are in the database's
// format, so a migration that does more than add tables and columns needs a matching step in the import.

export interface ExportHeader {
  earshot: "export"
  format: number
  team: {
    name: string
    head_seq: number
    head_hash: string
    alive_at: number
    expected_by: number | null
    pruned_seq: number
    paused: 0 | 1
  }
}

export interface ExportFooter {
  /** The number of rows in each table. */
  end: Record<string, number>
  /** The hash of all earlier lines, each ending in one line feed. */
  sha256: string
}

/** What export and import report. */
export interface ExportCounts {
  members: number
  messages: number
  tasks: number
  events: number
  rows: number
}

/** The search index is rebuilt, presence ends with its connections, and trust must be given on the new machine. */
export const NOT_EXPORTED = ["search", "presences", "trusted"]

export function exportCounts(rows: ExportFooter["end"]): ExportCounts {
  const { members = 0, messages = 0, tasks = 0, events = 0 } = rows
  return { members, messages, tasks, events, rows: Object.values(rows).reduce((sum, count) => sum + count, 0) }
}
