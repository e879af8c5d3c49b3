import * as z from "zod"

export const overlap = z
  .object({
    members: z.array(z.string()).describe("Everyone on either side."),
    files: z.array(z.string()).describe("The paths that both sides change, from the top of the repository."),
    conflicts: z.array(z.string()).describe("The files that git could not merge."),
    repository: z.string().nullable().describe("The name of a linked repository. Null for the team's own."),
    sides: z
      .array(
        z.object({
          members: z.array(z.string()).describe("More than one if they share a worktree."),
          branch: z.string().nullable().describe("Null for a detached HEAD."),
        }),
      )
      .describe("The two branches or worktrees."),
  })
  .meta({ id: "Overlap" })

export const conflict = overlap.omit({ files: true }).meta({ id: "Conflict" })

export const taskOverlap = z
  .object({
    task: z.string(),
    other: overlap.shape.sides.element.extend({ tasks: z.array(z.string()) }).describe("The other side."),
    files: overlap.shape.files,
    conflicts: overlap.shape.conflicts,
  })
  .meta({ id: "TaskOverlap" })

export type TaskOverlap = z.output<typeof taskOverlap>
export type Overlap = z.output<typeof overlap>
export type Conflict = z.output<typeof conflict>
