import * as z from "zod"
import { fields, flag, key, label } from "../fields.js"
import type { Operations } from "../operation.js"

const path = z.string().min(1).max(4096)

const repository = z.object({
  name: z.string(),
  path: z.string().describe("The top of its main worktree."),
  linked: z.boolean().describe("False for the team's own."),
  problem: z.string().nullable().describe("Why its link is broken."),
})

const listing = z.object({ repositories: z.array(repository), warnings: z.array(z.string()) })
const change = z.object({ ...listing.shape, repository })
const dryRun = flag.optional().describe("Refuse what would be refused, and change nothing.")

export type RepositoryListing = z.output<typeof listing>
export type ListedRepository = z.output<typeof repository>

export const repositoryOperations = {
  repositories: {
    summary: "The team's own repository, and those that are linked to it.",
    route: "GET /v1/repositories",
    access: "local",
    input: fields({}),
    output: listing,
  },
  link: {
    summary: "Make another repository on this machine part of the team. For humans.",
    route: "POST /v1/repositories/link",
    access: "local",
    input: fields({ path, name: label(255).optional(), dryRun, key }),
    output: change,
  },
  unlink: {
    summary: "Take a linked repository out of the team, by its name or its full path. For humans.",
    route: "POST /v1/repositories/unlink",
    access: "local",
    input: fields({ name: path, path, dryRun, key }),
    output: change,
  },
} satisfies Operations
