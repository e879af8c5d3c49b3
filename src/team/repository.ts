import { EarshotError } from "../core/errors.js"
import type { Context } from "./context.js"
import type { TeamLocation } from "./location.js"

export function requireRepository({ root, dir }: Pick<Context, "root" | "dir">): TeamLocation {
  if (root !== null && dir !== null) return { root, dir }
  throw new EarshotError(
    "no_team",
    "this needs the team's repository, and this hub was started elsewhere.",
    "Use a hub that was started in the repository.",
  )
}
