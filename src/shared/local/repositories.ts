import { existsSync } from "node:fs"
import { basename, join, resolve, sep } from "node:path"
import type { Settings } from "../../contract/settings.js"
import { EarshotError, orNull } from "../../core/errors.js"
import { listed, quoted } from "../../core/text.js"
import { readLinks, readPointer } from "./link-files.js"
import { foldersUpFrom, locateTeam, realPathOf, repositoryOfTeam, type TeamLocation, worktreesOf } from "./location.js"

/** The team's own repository, or one that is linked to it. */
export interface TeamRepository {
  /** Unique in the team. It is the folder's, unless `link --name` chose another. */
  name: string
  /** The top of the main worktree. */
  root: string
  isLinked: boolean
  /** Why a linked repository is not part of the team at present. */
  problem: string | null
}

export const DAMAGED_LINKS =
  "The team's list of linked repositories is damaged, so no agent in one reaches the team. Run earshot link PATH for each."

/** The team's own first, then every link, broken ones included. */
export function listRepositories(team: TeamLocation): [TeamRepository, ...TeamRepository[]] {
  const linked = readLinks(team.dir).map(({ id, name, path }) => {
    const root = realPathOf(resolve(team.root, path))
    return { name, root, isLinked: true, problem: problemWith(team, id, root) }
  })
  return [{ name: basename(team.root), root: team.root, isLinked: false, problem: null }, ...linked]
}

function problemWith(team: TeamLocation, id: string, root: string): string | null {
  const repository = repositoryOfTeam(root)
  if (!repository) return "it was moved or deleted"
  if (readPointer(repository.commonDir)?.id !== id) return "the repository there is no longer linked"
  const found = orNull(() => locateTeam(root, {}))
  if (found?.dir === team.dir) return null
  return found ? `it is linked to the team in ${found.root}` : "it looks for the team in another place"
}

/** The repositories in which the team can work, its own first. */
export function repositoriesOf(team: TeamLocation): TeamRepository[] {
  return listRepositories(team).filter(({ problem }) => problem === null)
}

export function isLinkedToAny({ dir }: Pick<TeamLocation, "dir">): boolean {
  return readLinks(dir).length > 0
}

/** Refuses a name that is not linked, or whose link is broken. The team's own repository has a name too. */
export function repositoryNamed(team: TeamLocation, name: string): TeamRepository {
  const all = listRepositories(team)
  const found = all.findLast((one) => one.name === name)
  if (found?.problem === null) return found
  if (found) throw new EarshotError("not_found", `${describeProblem(found)}.`, fixFor(found))
  throw new EarshotError(
    "not_found",
    `no repository named ${quoted(name)} is linked to this team, which has ${listed(all.map((one) => one.name))}.`,
    "earshot link PATH links one.",
  )
}

export function describeProblem({ name, root, problem }: TeamRepository): string {
  return `the link to ${name} (${root}) is broken: ${problem}`
}

export function fixFor({ name }: Pick<TeamRepository, "name">): string {
  return `Run earshot link with the path where it is now, or earshot unlink ${name}.`
}

/** One sentence for each place in the settings that names a repository which the team doesn't have. */
export function unlinkedNamesIn({ worktrees, members }: Settings, team: TeamLocation): string[] {
  const [own, ...linked] = listRepositories(team).map(({ name }) => name)
  const recipes = Object.keys(worktrees.repositories).filter((name) => !linked.includes(name))
  const runs = Object.entries(members).flatMap(([member, { client }]) => {
    const name = client?.repository
    return name === undefined || name === own || linked.includes(name) ? [] : [{ member, name }]
  })
  return [
    ...recipes.map((name) => `worktrees.repositories.${name} has no effect, since no linked repository has that name.`),
    ...runs.map(
      ({ member, name }) => `${member} can't be started, since no repository named ${quoted(name)} is linked.`,
    ),
  ]
}

/** Every worktree of every repository of the team. */
export function worktreesOfTeam(team: TeamLocation): string[] {
  return repositoriesOf(team).flatMap(({ root }) => worktreesOf(root))
}

/** The team's worktree that a path is in, and its repository, whatever submodule or other repository lies between. */
export function locateInTeam(
  team: TeamLocation,
  path: string,
): { repository: TeamRepository; worktree: string } | null {
  const repositories = repositoriesOf(team)
  for (const worktree of foldersUpFrom(path)) {
    const commonDir = existsSync(join(worktree, ".git")) && repositoryOfTeam(worktree)?.commonDir
    const repository = repositories.find(
      ({ root }) => root === worktree || (commonDir && repositoryOfTeam(root)?.commonDir === commonDir),
    )
    if (repository) return { repository, worktree }
  }
  return null
}

/** The repository that a worktree counts as part of, even if it has been deleted. In doubt, the team's own. */
export function repositoryOfWorktree(team: TeamLocation, worktree: string): TeamRepository {
  const all = listRepositories(team)
  const broken = all.find(({ root, problem }) => problem !== null && (worktree + sep).startsWith(root + sep))
  return broken ?? (all.length > 1 ? locateInTeam(team, worktree)?.repository : undefined) ?? all[0]
}
