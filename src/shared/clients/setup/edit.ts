/** One value that earshot adds to a JSON settings file. */
export interface Entry {
  path: string[]
  value: unknown
  /** `path` leads to a list, which is to hold the value. */
  inList?: boolean
  /** Recognises the value as another version or install wrote it. By default only an equal value is ours. */
  isOurs?(value: unknown): boolean
}

/** What `connect` wants in one file. */
export type SettingsEdit = { file: string; what: string } & (
  | { json: Entry[] }
  /** Lines that define `table`, written between two marker comments. */
  | { toml: string[]; table: string[] }
  /** Lines written between two marker comments, in a plain text file. */
  | { lines: string[] }
  /** The whole file, whose first line shows that it is ours. */
  | { text: string }
)
