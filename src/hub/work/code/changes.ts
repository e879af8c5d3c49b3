import type { taskPageOperations } from "../../../contract/operations/task-page.js"
import type { Output } from "../../../contract/operations.js"
import { repositoryNamed } from "../../../shared/local/repositories.js"
import type { Handler, PrepareContext } from "../../team/context.js"
import { requireRepository } from "../../team/repository.js"
import { findUnfinished, requireTask } from "../tasks.js"
import { type GitText, readHistory } from "./read-history.js"
import { MAX_FILES, type Range } from "./record.js"
import { prepareCode } from "./tracking.js"
import { shortHash } from "./view.js"

// A task's diff for the page: first the list of its files, and then one file at a time.

type Changes = Output<"taskChanges">
type ChangedFile = Changes["files"][number]

const MAX_LIST_BYTES = 4_000_000
const MAX_DIFF_BYTES = 100_000
const CHANGES: Record<string, ChangedFile["change"]> = { A: "added", D: "deleted", R: "renamed" }

async function rootOf({ read }: PrepareContext, repository: string | null): Promise<string> {
  const team = await read(async (call) => requireRepository(call))
  return repository === null ? team.root : repositoryNamed(team, repository).root
}

function diffTree(root: string, { from, to }: Range, options: string[], paths: string[], maxBytes: number) {
  const args = ["diff-tree", "-r", "-M", "--no-commit-id", ...options, from ?? "-c", to, "--", ...paths] as const
  return readHistory(root, args, { what: from ? `${shortHash(from)} or ${shortHash(to)}` : shortHash(to), maxBytes })
}

async function filesOf(root: string, range: Range): Promise<ChangedFile[]> {
  const list = async (format: string) => (await diffTree(root, range, ["-z", format], [], MAX_LIST_BYTES)).text
  const file = { formerPath: null, change: "changed", lines: null } as const
  // For a merge, git would count the lines that it brought in, and not those written by hand.
  if (!range.from) {
    const paths = (await list("--name-only")).split("\0").slice(0, -1)
    return paths.map((path) => ({ ...file, path, ranges: [range] }))
  }
  const [names, numbers] = await Promise.all([list("--name-status"), list("--numstat")])
  const counts = [...numbers.matchAll(/(\d+|-)\t(\d+|-)\t(?:\0[^\0]+\0)?[^\0]+\0/gy)]
  return [...names.matchAll(/(?:R\d+\0([^\0]+)|([A-Z]))\0([^\0]+)\0/gy)].map(
    ([, formerPath = null, letter = "R", path = ""], index) => {
      const [, added = "-", removed] = counts[index] ?? []
      const lines = added === "-" ? null : { added: Number(added), removed: Number(removed) }
      return { path, formerPath, change: CHANGES[letter] ?? file.change, lines, ranges: [range] }
    },
  )
}

/** One entry for a file that two parts of the history change. */
function joinChanges(earlier: ChangedFile, later: ChangedFile): ChangedFile {
  const [a, b] = [earlier.lines, later.lines]
  return {
    path: later.path,
    formerPath: earlier.formerPath ?? later.formerPath,
    change: later.change === "changed" ? earlier.change : later.change,
    lines: a && b && { added: a.added + b.added, removed: a.removed + b.removed },
    ranges: [...earlier.ranges, ...later.ranges],
  }
}

export const taskChangesHandler: Handler<typeof taskPageOperations.taskChanges, Changes> = {
  async prepare(context, { id, whole }) {
    const task = await context.read(({ tx }) => requireTask(tx, id))
    const code = (await prepareCode(context, "show", ({ tx }) => findUnfinished(tx, id)))?.code ?? task.code
    // Erasing has removed the names of the files, which git would give again.
    const isErased = task.authors?.code?.length === 0
    if (!code || isErased) return { repository: null, count: 0, files: [] }
    const root = await rootOf(context, code.repository)
    const byPath = new Map<string, ChangedFile>()
    for (const range of whole ? code.whole : code.ranges)
      for (const file of await filesOf(root, range)) {
        const earlier = byPath.get(file.path)
        byPath.set(file.path, earlier ? joinChanges(earlier, file) : file)
      }
    const files = [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1))
    return { repository: code.repository, count: files.length, files: files.slice(0, MAX_FILES) }
  },
  run: async (_call, _input, changes) => changes,
}

export const fileDiffHandler: Handler<typeof taskPageOperations.fileDiff, GitText> = {
  async prepare(context, { repository = null, ranges, path, formerPath }) {
    const root = await rootOf(context, repository)
    const paths = formerPath ? [formerPath, path] : [path]
    let text = ""
    for (const range of ranges) {
      const room = Math.max(1, MAX_DIFF_BYTES - Buffer.byteLength(text))
      const part = await diffTree(root, range, ["--patch"], paths, room)
      text += part.text
      if (part.isCut) return { text, isCut: true }
    }
    return { text, isCut: false }
  },
  run: async (_call, _input, diff) => diff,
}
