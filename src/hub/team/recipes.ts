import type { Settings } from "../../contract/settings.js"

type Worktrees = Settings["worktrees"]

const STEPS = ["copy", "setup", "check"] as const
export type Step = (typeof STEPS)[number]

/** One of `copy`, `setup` and `check`, and its place in the settings. */
export interface RecipeStep<Name extends Step> {
  path: string
  value: NonNullable<Worktrees[Name]>
  /** The linked repository whose own step this is. */
  repository: string | null
}

/** A linked repository's own step, or else the team's. `repository` is a linked one's name, or null for the team's own. */
export function recipeStep<Name extends Step>(
  { worktrees }: Pick<Settings, "worktrees">,
  repository: string | null,
  name: Name,
): RecipeStep<Name> | null {
  const own = repository === null ? undefined : worktrees.repositories[repository]?.[name]
  const value = (own ?? worktrees[name]) as Worktrees[Name]
  if (value === undefined || value.length === 0) return null
  if (own === undefined) return { path: `worktrees.${name}`, value, repository: null }
  return { path: `worktrees.repositories.${repository}.${name}`, value, repository }
}

/** Every step that the settings have, once. */
export function recipeSteps(worktrees: Worktrees): [Step, RecipeStep<Step>][] {
  return [null, ...Object.keys(worktrees.repositories)].flatMap((repository) =>
    STEPS.flatMap((name): [Step, RecipeStep<Step>][] => {
      const step = recipeStep({ worktrees }, repository, name)
      return step?.repository === repository ? [[name, step]] : []
    }),
  )
}
