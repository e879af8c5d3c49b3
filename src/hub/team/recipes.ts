import type { Settings } from "../../contract/settings.js"

type Worktrees = Settings["worktrees"]
type Step = keyof Worktrees["repositories"][string]

/** One of `copy`, `setup` and `check`, and its place in the settings. */
export interface RecipeStep<Name extends Step> {
  path: string
  value: NonNullable<Worktrees[Name]>
}

/** A linked repository's own step, or else the team's. `repository` is a linked one's name, or null for the team's own. */
export function recipeStep<Name extends Step>(
  { worktrees }: Settings,
  repository: string | null,
  name: Name,
): RecipeStep<Name> | null {
  const own = repository === null ? undefined : worktrees.repositories[repository]?.[name]
  const value = (own ?? worktrees[name]) as Worktrees[Name]
  const path = own === undefined ? `worktrees.${name}` : `worktrees.repositories.${repository}.${name}`
  return value === undefined ? null : { path, value }
}
