/** One thing of ours in a JSON settings file. */
export interface Entry {
  path: string[]
  value: unknown
  /** `path` leads to a list, which is to hold the value. */
  inList?: boolean
  /** Recognises it as an earlier version or another install wrote it. By default only the very value is ours. */
  isOurs?(value: unknown): boolean
}

/** What `connect` wants in one file. */
export type SettingsEdit = { file: string; what: string } & (
  | { json: Entry[] }
  /** Lines to stand between two marks. They define `table`. */
  | { toml: string[]; table: string[] }
  /** Lines to stand between two marks, in a file of any lines. */
  | { lines: string[] }
  /** The whole file, whose first line shows that it is ours. */
  | { text: string }
)
