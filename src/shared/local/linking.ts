import { existsSync, mkdirSync, rmSync } from "node:fs"
import { basename, dirname, relative, resolve } from "node:path"
import { writeAtomically } from "../../core/atomic-write.js"
import { EarshotError, orNull } from "../../core/errors.js"
import { explainFileError } from "../../core/file-errors.js"
import { uniqueKey } from "../../core/ids.js"
import { quoted } from "../../core/text.js"
import { hasJoined, locateFolder } from "./joined-folder.js"
import { type Link, linksFileIn, pointerFileIn, readLinks, readPointer, type TeamPointer } from "./link-files.js"
import {
  findRepository,
  locateTeam,
  type Repository,
  realPathOf,
  repositoryOfTeam,
  type TeamLocation,
} from "./location.js"
import { isLinkedToAny, listRepositories, type TeamRepository } from "./repositories.js"

// Makes and removes the two files of a link, which link-files.ts describes.

export interface LinkPlan {
  repository: Repository
  link: Link
  /** The link that this one takes the place of: the repository's own, or a broken one of the same name. */
  replaces: Link | undefined
}

/** Refuses what can't be linked, and changes nothing. `path` is any folder in the repository. */
export function planLink(team: TeamLocation, path: string, chosenName?: string): LinkPlan {
  const repository = requireLinkable(team, path)
  const links = readLinks(team.dir)
  const all = listRepositories(team)
  const stateOf = (link: Link) => all[links.indexOf(link) + 1]
  // A copy has the original's id, but the original's link still works.
  const former =
    links.find((link) => link.id === readPointer(repository.commonDir)?.id && stateOf(link)?.problem !== null) ??
    links.find(({ path }) => repositoryOfTeam(realPathOf(resolve(team.root, path)))?.commonDir === repository.commonDir)
  const name = chosenName ?? former?.name ?? basename(repository.mainWorktree)
  const replaces = former ?? links.find((link) => link.name === name && stateOf(link)?.problem !== null)
  const others = all.filter((one) => !replaces || one !== stateOf(replaces))
  const namesake = others.find((one) => one.name.toLowerCase() === name.toLowerCase())
  if (namesake) {
    throw new EarshotError(
      "conflict",
      `this team has a repository named ${quoted(namesake.name)} already, in ${namesake.root}.`,
      "Give this one another name with --name.",
    )
  }
  const link = { id: former?.id ?? uniqueKey(), name, path: relative(team.root, repository.mainWorktree) }
  return { repository, link, replaces }
}

function requireLinkable(team: TeamLocation, path: string): Repository {
  if (!existsSync(path)) throw new EarshotError("not_found", `${path} does not exist.`, "Give a repository's folder.")
  const repository = findRepository(path)
  if (!repository)
    throw new EarshotError("invalid_input", `${path} is not in a git repository.`, "Run git init there first.")
  const root = repository.mainWorktree
  const refuse = (why: string, hint?: string) => new EarshotError("conflict", `${root} ${why}.`, hint)
  if (repository.commonDir === findRepository(team.root)?.commonDir)
    throw refuse("is this team's own repository", "Its worktrees and subfolders are part of the team already.")
  const current = orNull(() => locateFolder(root, {}))
  if (current?.dir === team.dir) return repository
  if (current?.linkedRoot) throw refuse(`is linked to the team in ${current.root}`, "Run earshot unlink . in it first.")
  if (current && hasJoined(current)) throw refuse("has joined a team by invitation", "Run earshot leave in it first.")
  if (current && isLinkedToAny(current))
    throw refuse("has repositories linked to it", "Unlink them there, and link each of them here.")
  return repository
}

export function applyLink(team: TeamLocation, { repository, link, replaces }: LinkPlan): void {
  const links = readLinks(team.dir)
  const index = links.findIndex(({ id }) => id === replaces?.id)
  const isUsualDir = orNull(() => locateTeam(team.root, {}).dir) === team.dir
  const pointer: TeamPointer = {
    id: link.id,
    root: relative(repository.commonDir, team.root),
    ...(!isUsualDir && { dir: team.dir }),
  }
  // The pointer comes first, since it is the likelier to fail, and alone it only gives an error that names the fix.
  write(pointerFileIn(repository.commonDir), pointer)
  write(linksFileIn(team.dir), index < 0 ? [...links, link] : links.with(index, link))
}

/** The link with this name, or else the one whose repository holds `path` or was there. */
export function requireLink(team: TeamLocation, name: string, path: string): TeamRepository {
  const [own, ...linked] = listRepositories(team)
  const roots = [realPathOf(path), existsSync(path) && findRepository(path)?.mainWorktree]
  const found =
    linked.find(({ root }) => root === roots[0]) ??
    linked.find((one) => one.name === name) ??
    linked.find(({ root }) => root === roots[1])
  if (found) return found
  const why = roots.includes(own.root) ? "is in the team's own repository" : "is not linked to this team"
  throw new EarshotError("not_found", `${quoted(name)} ${why}.`, "earshot link lists those that are linked.")
}

/** Leaves alone a repository that is another team's, as it is when this team is a copy. */
export function removeLink(team: TeamLocation, { name, root }: TeamRepository): void {
  const links = readLinks(team.dir)
  const commonDir = repositoryOfTeam(root)?.commonDir
  const pointer = commonDir && readPointer(commonDir)
  const isOurs = pointer && pointer.id === links.find((link) => link.name === name)?.id
  if (isOurs && (orNull(() => locateTeam(root, {}).dir) ?? team.dir) === team.dir) removePointer(commonDir)
  write(
    linksFileIn(team.dir),
    links.filter((link) => link.name !== name),
  )
}

/** The repository at `path`, if it points to a team that doesn't confirm the link. */
export function strandedRepository(path: string): Repository | null {
  const repository = existsSync(path) ? findRepository(path) : null
  const isStranded = repository && readPointer(repository.commonDir) && !orNull(() => locateTeam(path, {}))
  return isStranded ? repository : null
}

export function removePointer(commonDir: string): void {
  rmSync(pointerFileIn(commonDir), { force: true })
}

function write(file: string, value: TeamPointer | Link[]): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
    writeAtomically(file, `${JSON.stringify(value)}\n`, { mode: 0o600 })
  } catch (cause) {
    throw explainFileError(cause, dirname(file))
  }
}
