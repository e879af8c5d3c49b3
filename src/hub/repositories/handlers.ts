import { resolve } from "node:path"
import { repositoryLinked, repositoryUnlinked } from "../../contract/events/repositories.js"
import type {
  ListedRepository,
  RepositoryListing,
  repositoryOperations,
} from "../../contract/operations/repositories.js"
import { readLinksIfWhole } from "../../shared/local/link-files.js"
import { applyLink, planLink, removeLink, requireLink } from "../../shared/local/linking.js"
import {
  DAMAGED_LINKS,
  listRepositories,
  type TeamRepository,
  unlinkedNamesIn,
} from "../../shared/local/repositories.js"
import type { Context, Handlers } from "../team/context.js"
import { requireHuman } from "../team/credentials.js"
import { requireRepository } from "../team/repository.js"
import { relocate } from "./relocating.js"
import { requireUnused, vacate } from "./vacating.js"

// Links are files, since their paths mean nothing to another machine's hub or in an export. A handler writes them last,
// because a transaction can't undo that.

export const repositoryHandlers: Handlers<typeof repositoryOperations> = {
  repositories: { run: async (call) => listing(call) },

  link: {
    async run(call, { path, name, dryRun }) {
      requireHuman(call, "link a repository")
      const team = requireRepository(call)
      const plan = planLink(team, path, name)
      if (!dryRun) {
        if (plan.replaces?.name !== plan.link.name)
          call.tx.emit(repositoryLinked, { actor: call.speaker }, { repository: plan.link.name })
        if (plan.replaces && plan.replaces.path !== plan.link.path)
          await relocate(call, resolve(team.root, plan.replaces.path), plan.repository.mainWorktree)
        applyLink(team, plan)
      }
      const repository = { name: plan.link.name, path: plan.repository.mainWorktree, linked: true, problem: null }
      return { ...listing(call), repository }
    },
  },

  unlink: {
    async run(call, { name, path, dryRun }) {
      requireHuman(call, "unlink a repository")
      const team = requireRepository(call)
      const repository = requireLink(team, name, path)
      await requireUnused(call, repository)
      const warnings = dryRun ? [] : await vacate(call, repository)
      if (!dryRun) {
        call.tx.emit(repositoryUnlinked, { actor: call.speaker }, { repository: repository.name })
        removeLink(team, repository)
      }
      const after = listing(call)
      return { ...after, warnings: [...warnings, ...after.warnings], repository: viewRepository(repository) }
    },
  },
}

function listing(context: Context): RepositoryListing {
  const team = requireRepository(context)
  const warnings = readLinksIfWhole(team.dir) ? unlinkedNamesIn(context.settings, team) : [DAMAGED_LINKS]
  return { repositories: listRepositories(team).map(viewRepository), warnings }
}

function viewRepository({ name, root, isLinked, problem }: TeamRepository): ListedRepository {
  return { name, path: root, linked: isLinked, problem }
}
