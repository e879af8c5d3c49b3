import { isAbsolute, relative, sep } from "node:path"
import type { Ref } from "../../contract/message.js"
import { COMMIT_HASH } from "../../shared/local/refs.js"
import { locateInTeam, repositoryNamed, repositoryOfWorktree } from "../../shared/local/repositories.js"
import type { SendContext } from "../team/context.js"
import { requireRepository, teamWithLinks } from "../team/repository.js"

/** In a team with several repositories, adds which one a file or a commit is in. `named` is what the sender said. */
export function withRepository(context: SendContext, ref: Ref, named: string | undefined): Ref {
  if (ref.type !== "file" && ref.type !== "commit") return ref
  const chosen = named === undefined ? undefined : repositoryNamed(requireRepository(context), named)
  const team = teamWithLinks(context)
  if (!team) return ref
  const { token, place } = context

  if (ref.type === "commit") {
    const repository = chosen ?? (place && repositoryOfWorktree(team, place.worktree))
    // The folder becomes part of a command, and only a full hash is safe and means the same there.
    const folder = COMMIT_HASH.test(ref.value) ? repository?.root : undefined
    return repository ? { ...ref, repository: repository.name, folder } : ref
  }
  // Only a local sender's path is one of this machine. The dropbox is in the state folder, and is no repository's.
  const isHere = !token && isAbsolute(ref.value) && !ref.value.startsWith(team.dir + sep)
  const found = isHere && locateInTeam(team, ref.value)
  if (!found || !ref.value.startsWith(found.worktree + sep)) return chosen ? { ...ref, repository: chosen.name } : ref
  const value = relative(found.worktree, ref.value).replaceAll(sep, "/")
  return { type: "file", value, repository: found.repository.name, folder: found.worktree }
}
