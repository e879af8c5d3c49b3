import { execFile } from "node:child_process"
import type { OutputOf } from "../../../contract/operation.js"
import type { pageOperations } from "../../../contract/operations/page.js"
import { SECOND } from "../../../core/duration.js"
import { EarshotError, errorCode } from "../../../core/errors.js"
import { oneLine } from "../../../core/text.js"
import type { Handler } from "../../team/context.js"
import { requireRepository } from "../../team/repository.js"

type Shown = OutputOf<typeof pageOperations.commit>

const MOST_BYTES = 200_000
// Agents can edit the repository's settings, which may name programs for git to run here.
const NO_PROGRAMS = ["--no-ext-diff", "--no-textconv", "--no-show-signature"]

function showCommit(root: string, hash: string): Promise<Shown> {
  const args = ["show", ...NO_PROGRAMS, "--no-color", "--format=medium", "--stat", "--patch", `${hash}^{commit}`, "--"]
  // The hub may have been started from a git hook, whose variables point git elsewhere.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))
  const env = { ...Object.fromEntries(inherited), LANGUAGE: "en" }
  return new Promise((resolve, reject) => {
    execFile("git", args, { cwd: root, env, maxBuffer: MOST_BYTES, timeout: 10 * SECOND }, (error, text, complaint) => {
      const isCut = errorCode(error) === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER"
      if (!error || isCut) resolve({ text, isCut })
      else reject(failureOf(error, complaint, hash))
    })
  })
}

function failureOf(error: Error, complaint: string, hash: string): EarshotError {
  if (errorCode(error) === "ENOENT") return new EarshotError("not_installed", "the hub's machine has no git.")
  if (!/bad (revision|object)|not a git repository/.test(complaint))
    return new EarshotError(
      "program_failed",
      `git could not show ${hash}: ${oneLine(complaint || error.message, 300)}.`,
    )
  const hint = "Fetch it there, if it was made elsewhere."
  return new EarshotError("not_found", `the hub's repository has no commit ${hash}.`, hint)
}

export const commitHandler: Handler<typeof pageOperations.commit, Shown> = {
  prepare: async ({ read }, { hash }) => showCommit(await read(async (call) => requireRepository(call).root), hash),
  run: async (_call, _input, shown) => shown,
}
