import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import type { SessionRef } from "../../contract/session.js"
import type { Environment } from "../../core/environment.js"
import { orNull } from "../../core/errors.js"
import { ancestors, isProgram, isRunning, workingFolderOf } from "../../core/processes.js"
import { ADAPTERS } from "../../shared/clients/registry.js"
import { holdsTeam } from "../../shared/local/folder-state.js"
import { hasJoined, locateFolder } from "../../shared/local/joined-folder.js"
import { foldersUpFrom, SETTINGS_FILE, type TeamLocation } from "../../shared/local/location.js"
import { enclosingSession } from "./caller-location.js"

interface FoundTeam extends TeamLocation {
  /** A folder that leads to this team. */
  folder: string
}

/**
 * The folder from which a caller finds its team. For a person that is the current folder. An agent stays on its own
 * team when its shell goes into a submodule, another repository inside the team's, or a folder with no team.
 */
export function callerFolder(cwd: string, env: Environment, startedIn = clientFolder): string {
  const enclosing = enclosingSession(env)
  const session = enclosing && (enclosing.pid === undefined || isRunning(enclosing.pid)) ? enclosing : undefined
  if (!session && !env.EARSHOT_AS) return cwd

  const here = teamAt(cwd, env)
  const around = teamsAround(cwd, env).filter(({ root }) => root !== here?.root)
  const ofSession = session && sessionFolder(session, here, around, env, startedIn)
  if (ofSession) return ofSession
  // For a program outside any client, the nearest team that has been set up counts.
  return env.EARSHOT_AS && !(here && isSetUp(here)) ? (around.find(isSetUp)?.folder ?? cwd) : cwd
}

function sessionFolder(
  session: SessionRef,
  here: FoundTeam | null,
  around: FoundTeam[],
  env: Environment,
  startedIn: typeof clientFolder,
) {
  const isConnected = (team: FoundTeam | null) => team && existsSync(join(team.dir, `connected-${session.client}.json`))
  const outer = around.find(isConnected)
  if (isConnected(here) && !outer) return here?.folder

  const started = startedIn(session)
  const home = started === null ? null : teamAt(started, env)
  if (home && home.root === here?.root) return here.folder
  if (home && isConnected(home)) {
    const holding = around.find(({ root }) => root === home.root)
    // A team that was set up somewhere else is one that the agent has gone to on purpose.
    if (holding || !(here && isSetUp(here))) return (holding ?? home).folder
  }
  // The client's folder is unknown or of no help, as when a sandbox or a daemon hides its process.
  return isConnected(here) && !env.EARSHOT_DIR ? here?.folder : outer?.folder
}

function clientFolder({ client, pid }: SessionRef): string | null {
  for (const ancestor of ancestors()) {
    if (pid ? ancestor.pid !== pid : !isProgram(ancestor, client)) continue
    const isServer = ADAPTERS[client].serverCommands?.some((word) => ancestor.argv.includes(word))
    return isServer ? null : workingFolderOf(ancestor.pid)
  }
  return null
}

function isSetUp(team: TeamLocation): boolean {
  return holdsTeam(team.dir) || hasJoined(team) || existsSync(join(team.root, SETTINGS_FILE))
}

/** The teams above each repository that holds `cwd`, the nearest first. */
function teamsAround(cwd: string, env: Environment): FoundTeam[] {
  return foldersUpFrom(cwd)
    .filter((folder) => existsSync(join(folder, ".git")))
    .flatMap((top) => teamAt(dirname(top), env) ?? [])
}

function teamAt(folder: string, env: Environment): FoundTeam | null {
  return orNull(() => {
    const team = locateFolder(folder, env)
    // With EARSHOT_DIR any folder passes for a team's, so this throws unless it is one without the variable too.
    if (env.EARSHOT_DIR) locateFolder(folder, {})
    return { ...team, folder }
  })
}
