import type { Dialect } from "../../database.js"

export function places(_dialect: Dialect): string {
  return "alter table members add column returned_seq bigint;"
}
