import * as z from "zod"
import { time } from "./fields.js"
import { member } from "./member.js"

const identity = {
  name: z.string().describe("Also its member's name, unless that was renamed."),
  path: z.string(),
  branch: z.string(),
  reports: z.int().describe("How many `ingest` messages its member has sent."),
  notes: z.array(z.string()),
}

const program = z.object({
  client: z.string().nullable(),
  command: z.string().nullable(),
  session: z.string().describe("The name of its tmux session."),
  running: z.boolean(),
  exitStatus: z.int().nullable().describe("Null while it runs, and where that is not known."),
})

const prompt = z.object({
  id: z.string().describe("The message that holds it."),
  delivered: z.boolean().describe("Only once the agent's own side has shown that it has it."),
  waitingOn: z.string().nullable(),
})

export const worktree = z
  .object({
    ...identity,
    member: z.string(),
    role: z.string().nullable(),
    state: member.shape.state,
    createdBy: z.string(),
    createdAt: time,
    missing: z.boolean().describe("Its folder was deleted, or is no worktree any more."),
    base: z.string().describe("The branch or commit that it started from."),
    ahead: z.int().nullable().describe("Commits that `base` lacks. Null if its branch is gone."),
    behind: z.int().nullable(),
    uncommitted: z.array(z.string()).describe("Changed and untracked files. A new folder counts as one."),
    program: program.nullable(),
    prompt: prompt.nullable(),
    setup: z.string().optional().describe("While `copy` or `setup` runs: what it is doing."),
  })
  .meta({ id: "Worktree" })

export const removedWorktree = z.object({
  ...identity,
  branchKept: z.boolean(),
  memberKept: z.boolean().optional().describe("Its member is one that `up` starts, and has not retired."),
})

/**
 * A git worktree with its own branch and member.
 * @example
 * const { worktrees } = await me.call("worktrees", {})
 */
export type Worktree = z.output<typeof worktree>
export type RemovedWorktree = z.output<typeof removedWorktree>
