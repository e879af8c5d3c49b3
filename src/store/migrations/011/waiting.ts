import type { Dialect } from "../../database.js"

export function waiting(_dialect: Dialect): string {
  return ""
}
