import type { Dialect } from "../../database.js"

export function tasks(_dialect: Dialect): string {
  return ""
}
