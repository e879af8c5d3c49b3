import type { Task } from "../../../contract/task.js"
import { shellCommand } from "../../../core/shell.js"
import { listRepositories } from "../../../shared/local/repositories.js"
import { isGuestCall } from "../../team/access.js"
import type { Call, Context } from "../../team/context.js"
import { linkedRepositoryOf, teamWithLinks } from "../../team/repository.js"
import type { Range, StoredCode } from "./record.js"

const IN_A_LIST = { commits: 3, files: 20 }

/** Whom a command is written for. */
export interface Reader {
  /** Where it would run the command, if that is known. */
  worktree: string | null
  maySeeFolders: boolean
}

export function readerOf(context: Context | Call): Reader {
  if (!("speaker" in context)) return { worktree: null, maySeeFolders: false }
  return { worktree: context.place?.worktree ?? null, maySeeFolders: !isGuestCall(context) }
}

export function viewCode(
  context: Context,
  code: StoredCode,
  reader: Reader,
  isInList = false,
): NonNullable<Task["code"]> {
  const { repository, branch, base, head, commits, commitCount, files, fileCount, uncommitted, uncommittedCount } = code
  const git = gitCommand(context, code, reader)
  const [diff, wholeDiff] = [diffCommand(git, code.ranges), diffCommand(git, code.whole)]
  const unmerged = code.unmerged.map((tip) => `The branch lacks a former owner's commits, up to ${shortHash(tip)}.`)
  return {
    repository,
    branch,
    base,
    head,
    commits: commits.slice(isInList ? -IN_A_LIST.commits : 0),
    commitCount,
    files: files.slice(0, isInList ? IN_A_LIST.files : undefined),
    fileCount,
    uncommitted: uncommitted?.slice(0, isInList ? IN_A_LIST.files : undefined) ?? null,
    uncommittedCount,
    diff,
    wholeDiff: wholeDiff === diff ? null : wholeDiff,
    caveats: [...code.caveats, ...unmerged],
  }
}

/** Twelve digits are unambiguous even in the largest repositories. */
export function shortHash(hash: string): string {
  return hash.slice(0, 12)
}

/** All worktrees of a repository have its commits, so only a reader in another repository needs a folder. */
function gitCommand(context: Context, { repository }: StoredCode, { worktree, maySeeFolders }: Reader): string[] {
  const team = teamWithLinks(context)
  if (!team || !maySeeFolders || linkedRepositoryOf(team, worktree ?? team.root) === repository) return ["git"]
  const folder = listRepositories(team).find(({ name, isLinked }) => (isLinked ? name : null) === repository)?.root
  return folder === undefined ? ["git"] : ["git", "-C", folder]
}

function diffCommand(git: string[], ranges: readonly Range[]): string | null {
  // The empty tree is a base too, and git knows that only by its whole hash.
  const name = (hash: string) => (/^(4b825dc642cb|6ef19b41225c)/.test(hash) ? hash : shortHash(hash))
  const commands = ranges.map(({ from, to }) => (from ? ["diff", `${name(from)}..${name(to)}`] : ["show", name(to)]))
  return commands.map((words) => shellCommand([...git, ...words])).join("; ") || null
}
