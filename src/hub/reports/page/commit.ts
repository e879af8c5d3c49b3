import { execFile } from "node:child_process"
import type { OutputOf } from "../../../contract/operation.js"
import type { pageOperations } from "../../../contract/operations/page.js"
import { SECOND } from "../../../core/duration.js"
import { EarshotError, errorCode } from "../../../core/errors.js"
import { oneLine } from "../../../core/text.js"
import { repositoriesOf } from "../../../shared/local/repositories.js"
import type { Handler } from "../../team/context.js"
import { requireRepository } from "../../team/repository.js"

type CommitText = OutputOf<typeof pageOperations.commit>

const MAX_BYTES = 200_000
// Agents can edit the repository's git config, so git must not run any program that the config names.
const NO_PROGRAMS = ["--no-ext-diff", "--no-textconv", "--no-show-signature"]

function showCommit(root: string, hash: string): Promise<CommitText> {
  const args = [
    "-c",
    "core.fsmonitor=",
    "show",
    ...NO_PROGRAMS,
    "--no-color",
    "--format=medium",
    "--stat",
    "--patch",
    `${hash}^{commit}`,
    "--",
  ]
  // The hub may have been started from a git hook, whose variables point git elsewhere.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))
  const env = { ...Object.fromEntries(inherited), LANGUAGE: "en", GIT_ALLOW_PROTOCOL: "" }
  return new Promise((resolve, reject) => {
    execFile("git", args, { cwd: root, env, maxBuffer: MAX_BYTES, timeout: 10 * SECOND }, (error, text, stderr) => {
      const isCut = errorCode(error) === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER"
      if (!error || isCut) resolve({ text, isCut })
      else reject(explainGitError(error, stderr, hash))
    })
  })
}

function explainGitError(error: Error, stderr: string, hash: string): EarshotError {
  if (errorCode(error) === "ENOENT") return new EarshotError("not_installed", "the hub's machine has no git.")
  if (/bad (revision|object)|not a git repository/.test(stderr)) {
    const hint = "Fetch it there, if it was made elsewhere."
    return new EarshotError("not_found", `the hub's repository has no commit ${hash}.`, hint)
  }
  return new EarshotError("program_failed", `git could not show ${hash}: ${oneLine(stderr || error.message, 300)}.`)
}

/** A hash means the same in every repository, so the first that has it will do. */
async function showFromAny([root = "", ...others]: readonly string[], hash: string): Promise<CommitText> {
  try {
    return await showCommit(root, hash)
  } catch (cause) {
    if (errorCode(cause) !== "not_found" || others.length === 0) throw cause
    return showFromAny(others, hash)
  }
}

export const commitHandler: Handler<typeof pageOperations.commit, CommitText> = {
  async prepare({ read }, { hash }) {
    const roots = repositoriesOf(await read(async (call) => requireRepository(call))).map(({ root }) => root)
    return showFromAny(roots, hash)
  },
  run: async (_call, _input, commit) => commit,
}
