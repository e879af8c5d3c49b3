import type { Dialect } from "../../database.js"

export function places(_dialect: Dialect): string {
  return ""
}
