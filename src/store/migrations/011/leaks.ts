import type { Dialect } from "../../database.js"

export function leaks(_dialect: Dialect): string {
  return ""
}
