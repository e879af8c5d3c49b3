import { appendFileSync, existsSync, lstatSync, mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import type { ClientName } from "../../contract/client-names.js"
import { EarshotError } from "../../core/errors.js"
import type { CommitPaths } from "../../shared/clients/commit-paths.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { findRepository, realPathOf } from "../../shared/local/location.js"
import { query } from "../store/query.js"
import type { Context } from "../team/context.js"
import { commitGrantEntry } from "../team/guarded-entries.js"
import type { Program } from "../team/launch-state.js"
import { isTrusted } from "../team/trust.js"
import type { Invocation } from "./launcher.js"

// A worktree keeps its index, objects and branch in the repository's `.git`, which a client's sandbox may not write.
// All of `.git` would be a way out of the sandbox, through its hooks and config. So only these paths are opened.

const selectWorktree = query(({ selectFrom }, p: { member: number }) =>
  selectFrom("worktrees").select(["name", "details"]).where("member", "=", p.member),
)

export async function isCommitGrantTrusted(context: Context): Promise<boolean> {
  const entry = commitGrantEntry(context.settings)
  return entry !== null && isTrusted(context, entry)
}

/** The grant opens a branch's whole folder, so a branch that will get it is kept out of the folder that has `main`. */
export function defaultBranch({ settings }: Context, name: string, client: ClientName | null | undefined): string {
  return client && ADAPTERS[client].allowCommits && commitGrantEntry(settings) ? `earshot/${name}` : name
}

/** Adds what the member's client needs to commit in the worktree that earshot made for it, if a human trusts that. */
export async function withCommitGrant(
  team: { read<Result>(work: (context: Context) => Promise<Result>): Promise<Result> },
  { member, program }: { member: number; program: Program },
  invocation: Invocation,
): Promise<Invocation> {
  const allowCommits = program.client && ADAPTERS[program.client].allowCommits
  if (!allowCommits) return invocation
  const row = await team.read(async (context) =>
    (await isCommitGrantTrusted(context)) ? context.tx.first(selectWorktree, { member }) : null,
  )
  // The branch is the recorded one, since the agent can write the worktree's HEAD.
  const paths = row && preparePaths(invocation.cwd, JSON.parse(row.details).branch ?? row.name)
  return paths ? { ...invocation, args: await allowCommits(invocation.args ?? [], paths, invocation) } : invocation
}

/** git deletes a branch's folder when it packs the refs, and a sandbox couldn't make it again. It skips this file. */
export function branchFolderKeeper(commonDir: string, branch: string): string {
  return join(commonDir, "refs", "heads", `${branch}.earshot.lock`)
}

function preparePaths(worktree: string, branch: string): CommitPaths | null {
  const { gitDir, commonDir } = findRepository(worktree) ?? {}
  if (!gitDir || !commonDir || dirname(gitDir) !== join(commonDir, "worktrees")) return null
  const shared = (...parts: string[]) => join(commonDir, ...parts)
  // git replaces a branch's file by renaming a lock beside it, and Codex opens no single file, such as one reflog.
  const hasRefFiles = !existsSync(shared("reftable"))
  const refs = hasRefFiles
    ? ["refs", "logs/refs"].map((top) => dirname(shared(top, "heads", branch)))
    : [shared("reftable")]
  // The config must exist to be closed.
  const made = [join(gitDir, "config.worktree")]
  if (hasRefFiles && branch.includes("/")) made.push(branchFolderKeeper(commonDir, branch))
  // Another agent may have put a link in the branches' folder, which would open whatever it leads to.
  const link = [...refs, ...made].find((path) => realPathOf(path) !== path || isLink(path))
  if (link)
    throw new EarshotError(
      "conflict",
      `${link} is behind a link, so no sandbox may be opened to it.`,
      "Remove the link.",
    )
  for (const folder of refs) mkdirSync(folder, { recursive: true })
  for (const file of made) appendFileSync(file, "")
  const own = ["commondir", "gitdir", "config.worktree", "modules"].map((name) => join(gitDir, name))
  return {
    writable: [gitDir, shared("objects"), ...refs, shared("lfs")].filter((path) => existsSync(path)),
    readOnly: [...own, shared("objects", "info")].filter((path) => existsSync(path)),
  }
}

function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false
}
