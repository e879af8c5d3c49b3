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

/**
 * Who to connect as, and to which hub. With no options, a program speaks to the team of the current repository.
 *
 * @example
 * const options: ConnectOptions = { url: "https://hub.example.com", token: process.env.TEAM_TOKEN }
 * const remote = await connect(options)
 */
export interface ConnectOptions {
  /**
   * The member to speak as, which joins the team if it is new. By default `$EARSHOT_AS`, else the connected agent that
   * runs the program, else `human`.
   */
  as?: string
  /** Sets the member's role, such as `lead` or `tester`. */
  role?: string
  /** Sets what the member does and knows. The router chooses who answers a post by this, `skills` and `subjects`. */
  profile?: string
  /** Sets what the member can do. */
  skills?: string[]
  /** Sets what the member knows about. */
  subjects?: string[]
  /** Sets to whom the member may pass a post on. By default anyone. */
  passesTo?: string[]
  /** The groups for the member to be in. */
  groups?: string[]
  /** A folder in the team's repository. By default the current one. */
  cwd?: string
  /** The address of a hub elsewhere, or several with commas to fail over between. By default `$EARSHOT_URL`. */
  url?: string
  /** The token for that hub, which decides the member. By default `$EARSHOT_TOKEN`. */
  token?: string
  /**
   * A string from `earshot invite`. The first use exchanges it for a token and saves the token, so a program can be
   * started with the same string again. `url` then only replaces the invitation's address.
   */
  invitation?: string
  /** Where an invitation's token is saved. By default `~/.local/state/earshot`. */
  tokenDir?: string
}

const RETRY_FOR = 30 * SECOND

/**
 * Connects to the team's hub, and starts the hub if none runs.
 *
 * @example
 * import { connect } from "earshot"
 *
 * const me = await connect({ as: "tess", role: "tester", profile: "Writes and runs tests." })
 * await me.send("human", "Ready.")
 */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const { invitation, token, url, tokenDir, cwd = process.cwd() } = options
  // An invitation or a token names its member, whatever name this process has inherited.
  const inherited = (invitation ?? token) === undefined ? process.env.EARSHOT_AS || undefined : undefined
  const { as = inherited } = options
  const folder = options.cwd ?? callerFolder(cwd, process.env)
  const callerLocation = callerLocationOf(folder, enclosingSession(process.env), options.as === undefined)
  const accepted =
    invitation === undefined
      ? null
      : await credentialsFor(invitation, { cwd, url, tokenDir, retryFor: RETRY_FOR }, process.env)
  const finder = hubFinder(accepted ?? { ...options, cwd: folder }, process.env)
  const { member, caller } = await joinAs({ finder, as, via: "api", callerLocation }, options)
  return createClient(member.name, withLocalContext(caller, { cwd, stateFolder: finder.location?.dir ?? null }))
}

export type CallerOptions = Pick<HubConnectionOptions, "finder" | "as" | "via" | "callerLocation">

/** A caller that keeps its connection open, for a process that makes many calls. */
export function createCaller(options: CallerOptions): Caller {
  const onOutage = (warning: string) => process.emitWarning(warning, "EarshotWarning")
  return new BatchingCaller(new HubConnection({ ...options, transport: httpTransport, retryFor: RETRY_FOR, onOutage }))
}

/** Returns a caller for the member, and adds the member to the team first if it is new. */
export async function joinAs(
  options: CallerOptions,
  { role, profile, skills, subjects, passesTo, groups }: ConnectOptions = {},
): Promise<{ member: Member; caller: Caller }> {
  const caller = createCaller(options)
  const member = await caller.call("me", {}).catch((cause: unknown) => {
    if (options.as === undefined || !options.finder.location || errorCode(cause) !== "unknown_name") throw cause
    // Someone who isn't a member yet can't speak, so the local user adds it.
    return createCaller({ finder: options.finder, via: options.via }).call("join", { name: options.as })
  })
  const about = { role, profile, skills, subjects, passesTo, groups }
  if (!Object.values(about).some(Boolean)) return { member, caller }
  return { member: await caller.call("join", { name: member.name, ...about }), caller }
}
