import type { Dialect } from "../../database.js"

export function input(_dialect: Dialect): string {
  return ""
}
