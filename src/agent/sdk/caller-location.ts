import type { CallerLocation, SessionRef } from "../../contract/session.js"
import type { Environment } from "../../core/environment.js"
import { ancestors, isProgram } from "../../core/processes.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { placeOf } from "../../shared/local/location.js"

/** What to tell the local hub about this process. The branch is read anew each time. */
export function callerLocationOf(
  cwd: string,
  session: SessionRef | undefined,
  isNameInherited: boolean,
): () => CallerLocation {
  const isInCheck = process.env.EARSHOT_IN_CHECK ? true : undefined
  return () => ({ place: placeOf(cwd), session, isNameInherited, isInCheck })
}

/** The session in whose shell this process runs, if any. Where one client has started another, the innermost. */
export function enclosingSession(env: Environment): SessionRef | undefined {
  const found = Object.values(ADAPTERS).flatMap(({ name, shellSession }) => {
    const session = shellSession(env)
    return session ? [{ client: name, ...session }] : []
  })
  for (const ancestor of found.length > 1 ? ancestors() : []) {
    const session = found.find(({ client, pid }) => (pid ? pid === ancestor.pid : isProgram(ancestor, client)))
    if (session) return session
  }
  // No match means that a sandbox hides the ancestors. It is most likely that of a client that gives no process id.
  return found.find(({ pid, id }) => id && !pid) ?? found[0]
}
