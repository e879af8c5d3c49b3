import { EarshotError } from "../../core/errors.js"
import type { TeamLocation } from "../../shared/local/location.js"
import type { Context } from "./context.js"

export function requireRepository({ root, dir }: Pick<Context, "root" | "dir">): TeamLocation {
  if (root !== null && dir !== null) return { root, dir }
  throw new EarshotError(
    "no_team",
    "this needs the team's repository, and this hub was started elsewhere.",
    "Use a hub that was started in the repository.",
  )
}
