import type { CallerLocation, SessionRef } from "../../contract/session.js"
import type { Environment } from "../../core/environment.js"
import { ancestors, isProgram } from "../../core/processes.js"
import { placeOf } from "../../shared/local/location.js"

/** What to tell the local hub about this process. The branch is read anew each time. */
export function callerLocationOf(
  cwd: string,
  session: SessionRef | undefined,
  isNameInherited: boolean,
): () => CallerLocation {
  return () => ({ place: placeOf(cwd), session, isNameInherited })
}

/** The coding client's session in which this process runs, if any. Of several, one inside another, the innermost. */
export function enclosingSession(env: Environment): SessionRef | undefined {
  const clues = cluesIn(env)
  const [only] = clues
  if (clues.length === 0 || (clues.length === 1 && only?.client !== "gemini")) return only
  for (const ancestor of ancestors()) {
    const clue = clues.find(({ client, pid }) => (pid ? pid === ancestor.pid : isProgram(ancestor, client)))
    if (clue) return clue.client === "gemini" ? { ...clue, pid: ancestor.pid } : clue
  }
  // A sandbox hides the ancestors.
  return only
}

function cluesIn(env: Environment): SessionRef[] {
  const pid = (value: string | undefined) => Number.parseInt(value ?? "", 10) || undefined
  const clues: (SessionRef | "" | undefined)[] = [
    env.CODEX_THREAD_ID && { client: "codex", id: env.CODEX_THREAD_ID },
    env.OPENCODE_PID && { client: "opencode", pid: pid(env.OPENCODE_PID), isSubagent: env.EARSHOT_SUBAGENT === "1" },
    (env.CLAUDE_PID || env.CLAUDE_CODE_SESSION_ID) && {
      client: "claude",
      pid: pid(env.CLAUDE_PID),
      id: env.CLAUDE_CODE_SESSION_ID || undefined,
    },
    (env.GEMINI_CLI || env.GEMINI_SESSION_ID) && { client: "gemini", id: env.GEMINI_SESSION_ID || undefined },
  ]
  return clues.filter((clue) => typeof clue === "object")
}
