import type { Member } from "../../contract/member.js"
import type { Caller } from "../../contract/operations.js"
import { SECOND } from "../../core/duration.js"
import { errorCode } from "../../core/errors.js"
import { withLocalContext } from "../../shared/local/local-context.js"
import { BatchingCaller } from "./batching-caller.js"
import { callerFolder } from "./caller-folder.js"
import { callerLocationOf, enclosingSession } from "./caller-location.js"
import { type Client, createClient } from "./client.js"
import { httpTransport } from "./http-transport.js"
import { HubConnection, type HubConnectionOptions } from "./hub-connection.js"
import { hubFinder } from "./hub-finder.js"
import { credentialsFor } from "./invitations.js"

export interface ConnectOptions {
  /** The member to speak as, which joins the team if it is new. By default `$EARSHOT_AS`, else the connected agent that runs the program, else `human`. */
  as?: string
  role?: string
  profile?: string
  /** For the router, as are `role` and `profile`. */
  skills?: string[]
  subjects?: string[]
  /** To whom it may pass a post on. By default anyone. */
  passesTo?: string[]
  groups?: string[]
  /** A folder in the team's repository. By default the current one. */
  cwd?: string
  /** A hub elsewhere, or several with commas, over which it fails over. By default `$EARSHOT_URL` and `$EARSHOT_TOKEN`. */
  url?: string
  token?: string
  /**
   * A string from `earshot invite`. The first use exchanges it for a token and keeps that, so a program can be started
   * with the same string again. `url` then only replaces the address in it.
   */
  invitation?: string
  /** Where that token is kept. By default `~/.local/state/earshot`. */
  tokenDir?: string
}

const PATIENCE = 30 * SECOND

/** Connects to the team's hub, and starts it if none runs. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  // An invitation or a token says who it is, whatever name this process has inherited.
  const inherited =
    (options.invitation ?? options.token) === undefined ? process.env.EARSHOT_AS || undefined : undefined
  const { cwd = process.cwd(), as = inherited } = options
  const home = options.cwd ?? callerFolder(cwd, process.env)
  const whereabouts = callerLocationOf(home, enclosingSession(process.env), options.as === undefined)
  const { invitation, url, tokenDir } = options
  const accepted =
    invitation === undefined
      ? null
      : await credentialsFor(invitation, { cwd, url, tokenDir, retryFor: PATIENCE }, process.env)
  const finder = hubFinder(accepted ?? { ...options, cwd: home }, process.env)
  const { member, caller } = await joinAs({ finder, as, via: "api", callerLocation: whereabouts }, options)
  return createClient(member.name, withLocalContext(caller, { cwd, stateFolder: finder.location?.dir ?? null }))
}

export type CallerOptions = Pick<HubConnectionOptions, "finder" | "as" | "via" | "callerLocation">

/** For a process that makes many calls. */
export function createCaller(way: CallerOptions): Caller {
  const onOutage = (warning: string) => process.emitWarning(warning, "EarshotWarning")
  return new BatchingCaller(new HubConnection({ ...way, transport: httpTransport, retryFor: PATIENCE, onOutage }))
}

/** A caller for a member, which joins the team first if it must. */
export async function joinAs(
  way: CallerOptions,
  { role, profile, skills, subjects, passesTo, groups }: ConnectOptions = {},
): Promise<{ member: Member; caller: Caller }> {
  const caller = createCaller(way)
  const member = await caller.call("me", {}).catch((cause: unknown) => {
    if (way.as === undefined || !way.finder.location || errorCode(cause) !== "unknown_name") throw cause
    // Someone who isn't a member yet can't speak, so the local user adds it.
    return createCaller({ finder: way.finder, via: way.via }).call("join", { name: way.as })
  })
  const about = { role, profile, skills, subjects, passesTo, groups }
  if (!Object.values(about).some(Boolean)) return { member, caller }
  return { member: await caller.call("join", { name: member.name, ...about }), caller }
}
