import { execFile } from "node:child_process"
import { SECOND } from "../../../core/duration.js"
import { EarshotError, errorCode } from "../../../core/errors.js"
import { oneLine } from "../../../core/text.js"
import { gitProgram } from "../../../shared/local/ask-git.js"
import { withoutPrograms } from "../../system/git-safety.js"

// Runs git for someone who only looks. An agent chooses what is committed, so time, memory and output all have limits.

export interface GitText {
  text: string
  isCut: boolean
}

const TIMEOUT = 10 * SECOND
const SETTINGS = ["-c", "core.quotePath=false", "-c", "core.bigFileThreshold=8m", "--literal-pathspecs"]
// Agents can edit the repository's config, which can name programs, a submodule's too, and change the format.
const PLAIN = [
  "--no-ext-diff",
  "--no-textconv",
  "--submodule=short",
  "--no-color",
  "--src-prefix=a/",
  "--dst-prefix=b/",
]

/** `what` names the commit or commits, for an error. */
export function readHistory(
  root: string,
  [command, ...rest]: readonly ["show" | "diff-tree", ...string[]],
  { what, maxBytes }: { what: string; maxBytes: number },
): Promise<GitText> {
  const safe = withoutPrograms([...SETTINGS, command, ...PLAIN, ...rest])
  // The hub may have been started from a git hook, whose variables point git elsewhere.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"))
  const env = { ...Object.fromEntries(inherited), LANGUAGE: "en", ...safe.env }
  return new Promise((resolve, reject) => {
    const options = { cwd: root, env, maxBuffer: maxBytes, timeout: TIMEOUT, windowsHide: true }
    execFile(gitProgram(), safe.args, options, (error, text, stderr) => {
      const isCut = errorCode(error) === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER"
      if (!error || isCut) resolve({ text, isCut })
      else reject(explainGitError(error, stderr, what))
    })
  })
}

function explainGitError(error: Error & { killed?: boolean }, stderr: string, what: string): EarshotError {
  if (errorCode(error) === "ENOENT") return new EarshotError("not_installed", "the hub's machine has no git.")
  if (/bad (revision|object)|not a git repository/.test(stderr)) {
    const hint = "Fetch it there, if it was made elsewhere."
    return new EarshotError("not_found", `the hub's repository has no commit ${what}.`, hint)
  }
  const cause = error.killed ? "it took too long" : oneLine(stderr || error.message, 300)
  return new EarshotError("program_failed", `git could not show ${what}: ${cause}.`)
}
