import type { Dialect } from "../../database.js"

export function clients(_dialect: Dialect): string {
  return "alter table members add column left_at bigint;"
}
