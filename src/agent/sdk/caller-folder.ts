import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import type { SessionRef } from "../../contract/session.js"
import type { Environment } from "../../core/environment.js"
import { ancestors, isProgram, isRunning, workingFolderOf } from "../../core/processes.js"
import { holdsTeam } from "../../shared/local/folder-state.js"
import { hasJoined, locateFolder } from "../../shared/local/joined-folder.js"
import { foldersUpFrom, SETTINGS_FILE, type TeamLocation } from "../../shared/local/location.js"
import { enclosingSession } from "./caller-location.js"

/** A client that runs with one of these serves many projects, so its own folder says nothing. */
const SERVER_COMMANDS = ["app-server", "serve", "web", "acp"]

interface Found extends TeamLocation {
  /** A folder that leads to this team. */
  folder: string
}

/**
 * The folder from which a caller finds its team. For a person that is where they stand. An agent stays on its own team
 * when its shell goes into a submodule, another repository inside the team's, or a folder with no team.
 */
export function callerFolder(cwd: string, env: Environment, startedIn = clientsFolder): string {
  const clue = enclosingSession(env)
  const session = clue && (clue.pid === undefined || isRunning(clue.pid)) ? clue : undefined
  if (!session && !env.EARSHOT_AS) return cwd

  const here = teamAt(cwd, env)
  const around = teamsAround(cwd, env).filter(({ root }) => root !== here?.root)
  const ofSession = session && sessionsFolder(session, here, around, env, startedIn)
  if (ofSession) return ofSession
  // A program that is no client has only its name.
  return env.EARSHOT_AS && !(here && isSetUp(here)) ? (around.find(isSetUp)?.folder ?? cwd) : cwd
}

function sessionsFolder(
  session: SessionRef,
  here: Found | null,
  around: Found[],
  env: Environment,
  startedIn: typeof clientsFolder,
) {
  const isConnected = (team: Found | null) => team && existsSync(join(team.dir, `connected-${session.client}.json`))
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
  // A sandbox or a daemon hides the client's process.
  return isConnected(here) && !env.EARSHOT_DIR ? here?.folder : outer?.folder
}

function clientsFolder({ client, pid }: SessionRef): string | null {
  for (const ancestor of ancestors()) {
    if (pid ? ancestor.pid !== pid : !isProgram(ancestor, client)) continue
    return ancestor.argv.some((word) => SERVER_COMMANDS.includes(word)) ? null : workingFolderOf(ancestor.pid)
  }
  return null
}

function isSetUp(team: TeamLocation): boolean {
  return holdsTeam(team.dir) || hasJoined(team) || existsSync(join(team.root, SETTINGS_FILE))
}

/** The teams above each repository that holds `cwd`, the nearest first. */
function teamsAround(cwd: string, env: Environment): Found[] {
  return foldersUpFrom(cwd)
    .filter((folder) => existsSync(join(folder, ".git")))
    .flatMap((top) => teamAt(dirname(top), env) ?? [])
}

function teamAt(folder: string, env: Environment): Found | null {
  try {
    const team = locateFolder(folder, env)
    // With EARSHOT_DIR, any folder at all passes for the team's.
    if (env.EARSHOT_DIR) locateFolder(folder, {})
    return { ...team, folder }
  } catch {
    return null
  }
}
