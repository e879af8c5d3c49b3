// An export is JSON, a value to a line: the head, then `{ table, row }` for each row, then the end. Its rows are those
// of the database's format, so a migration that does more than add tables and columns must teach the import too.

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
  /** Rows, by table. */
  end: Record<string, number>
  /** Of the lines before, each with one line feed. */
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

/** The index is built anew, presence ends with its connections, and trust is given where the programs will run. */
export const NOT_EXPORTED = ["search", "presences", "trusted"]

export function exportCounts(rows: ExportFooter["end"]): ExportCounts {
  const { members = 0, messages = 0, tasks = 0, events = 0 } = rows
  return { members, messages, tasks, events, rows: Object.values(rows).reduce((sum, count) => sum + count, 0) }
}
