/** A boolean column. SQLite has no such type, so both databases store 0 or 1. */
export type Flag = 0 | 1

export function asColumn(value: boolean): Flag {
  return value ? 1 : 0
}
