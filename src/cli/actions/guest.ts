import { existsSync, readdirSync, rmSync } from "node:fs"
import { networkInterfaces } from "node:os"
import { join } from "node:path"
import { TRANSCRIPT_OFFSETS } from "../../agent/hooks/compaction.js"
import { BatchingCaller } from "../../agent/sdk/batching-caller.js"
import { httpTransport } from "../../agent/sdk/http-transport.js"
import { HubConnection } from "../../agent/sdk/hub-connection.js"
import { remoteHub } from "../../agent/sdk/hub-finder.js"
import { isFromInvitation, keyFileIn, redeemInvitation, saveGuestFile } from "../../agent/sdk/invitations.js"
import type { Caller } from "../../contract/operations.js"
import { SECOND } from "../../core/duration.js"
import { EarshotError, errorCode, errorMessage, fromFailure } from "../../core/errors.js"
import { parseInvitation } from "../../core/invitation.js"
import { listed, printable } from "../../core/text.js"
import { disconnectClients } from "../../shared/clients/setup/connect.js"
import { type HubFile, readHubFile } from "../../shared/local/hub-file.js"
import {
  type GuestFile,
  guestFileIn,
  joinedFolder,
  locateFolder,
  readGuestFile,
} from "../../shared/local/joined-folder.js"
import { findRepository, realPathOf, type TeamLocation } from "../../shared/local/location.js"
import { readInputFile } from "../helpers/input-file.js"
import type { Invocation } from "../helpers/invocation.js"
import { printStderr } from "../helpers/terminal.js"
import { clockTime } from "../views/time.js"
import { describeTokenLimits } from "../views/tokens.js"

export interface InviteOptions {
  role?: string
  profile?: string
  skills?: string
  subjects?: string
  group?: string[]
  room?: string[]
  human?: boolean
  to?: string
  kinds?: string
  expires?: number
  url?: string
  replaces?: string
}

const LOOPBACK = /^(https?:\/\/)?(localhost|127(\.\d+){3}|\[?::1\]?)(:\d+)?(\/|$)/i

/** The invitation alone goes to standard output, so that a script can capture it. */
export async function invite(cli: Invocation, name: string, options: InviteOptions): Promise<void> {
  const { role, profile, skills, subjects, group, room, human, to, kinds, expires, replaces } = options
  // This starts the hub, which then says where it listens.
  await cli.call("me", {})
  const hub = cli.finder.location && readHubFile(cli.finder.location.dir)
  const url = options.url ?? (hub ? addressOnNetwork(hub) : await addressInUse(cli))
  const about = { name, role, profile, skills, subjects, groups: group, rooms: room, human }
  const made = await cli.call("invite", { ...about, to, kinds, expires, replaces, url })

  const limits = describeTokenLimits(made)
  const notes = [
    ...(made.isNew ? [] : [`${made.member} is on the team already, so whoever accepts can read its mail so far.`]),
    ...notesOnReach(made.url, hub, options.url !== undefined),
  ]
  await cli.show({ ...made, notes }, ({ invitation }) => invitation)
  if (cli.json) return
  const lines = [
    `\nWith this, one ${human ? "person" : "agent"} joins as ${made.member}${limits && ` (${limits})`}. It is a secret, and expires at ${clockTime(made.expiresAt ?? "")}.`,
    "In its folder, run: earshot accept INVITATION",
    ...notes,
  ]
  printStderr(printable(lines.join("\n")))
}

async function addressInUse({ finder }: Invocation): Promise<string | undefined> {
  return (await finder.find({ dead: null, mayStart: false }))?.url
}

/** A hub that listens on every address knows itself by loopback. */
function addressOnNetwork({ host, url }: HubFile): string {
  const outward = Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .find(({ internal, family }) => !internal && family === "IPv4")
  return outward && ["0.0.0.0", "::"].includes(host) ? `http://${outward.address}:${new URL(url).port}` : url
}

function notesOnReach(url: string, hub: HubFile | null, isGiven: boolean): string[] {
  const isLoopback = LOOPBACK.test(url)
  const listenWider = `earshot serve --host 0.0.0.0${hub ? ` --port ${new URL(hub.url).port}` : ""}`
  const isConfined = hub !== null && LOOPBACK.test(hub.host)
  const notes = [
    isLoopback &&
      !isGiven &&
      `It works only on this machine, since ${isConfined ? "the hub listens only on" : "it names"} ${url}. For another, ${isConfined ? `run ${listenWider} and invite again, or ` : ""}give the address that it can reach with --url.`,
    !isLoopback &&
      isConfined &&
      `The hub listens only on ${hub.url}. Unless a proxy leads there from ${url}, run ${listenWider}.`,
    !isLoopback && !isGiven && `It names ${url}. If the other machine reaches the hub elsewhere, give that with --url.`,
    !isLoopback && url.startsWith("http:") && "That is plain HTTP. Outside a network that you trust, put TLS in front.",
    hub &&
      !hub.isForeground &&
      "This hub stops when it has long been idle, and a guest can't start it. earshot serve stays.",
  ]
  return notes.filter((note) => typeof note === "string")
}

export async function accept(
  cli: Invocation,
  written: string,
  { profile, url, force = false }: { profile?: string; url?: string; force?: boolean },
): Promise<void> {
  const given = parseInvitation(written === "-" ? await readInputFile("-") : written)
  const invitation = { ...given, url: url ?? given.url }
  const location = folderToJoinFrom(process.cwd())
  const path = guestFileIn(location.dir)
  const earlier = keptIn(path)

  let file: GuestFile
  const ofEarlierToken: string[] = []
  if (isFromInvitation(earlier, invitation)) {
    file = { ...earlier, url: url ?? earlier.url }
    await callerWith(file).call("me", {})
    await saveGuestFile(path, file)
  } else {
    if (!force) await refuseToHideATeam(location, earlier, invitation.url)
    const isNewFolder = !existsSync(location.dir)
    file = await redeemInvitation(path, invitation).catch((cause: unknown) => {
      // Only a refusal shows that the key got nothing.
      if (isNewFolder && errorCode(cause) === "unauthorized") rmSync(location.dir, { recursive: true, force: true })
      throw explainUnreachable(cause, invitation.url)
    })
    if (earlier) ofEarlierToken.push(await giveUpEarlier(earlier))
  }

  const hub = callerWith(file)
  const { place, voicePrompt, contextLimit, textLimit, ...me } = await hub.call("me", {})
  const member = profile === undefined ? me : await hub.call("join", { name: me.name, profile })
  const { rooms } = await hub.call("rooms", {})
  const lines = [
    `You are ${member.name} on the team at ${file.url}, in the rooms ${listed(rooms.map(({ name }) => name))}.`,
    ...ofEarlierToken,
    `Commands in ${location.root} now use that hub. The token is in ${path}.`,
    `${member.human ? "earshot ui opens its page" : "earshot connect sets up your coding clients"}, and earshot leave undoes all this.`,
  ]
  await cli.show(member, () => printable(lines.join("\n")))
  if (process.env.EARSHOT_URL || process.env.EARSHOT_TOKEN)
    printStderr("warning: EARSHOT_URL and EARSHOT_TOKEN come first. Unset them to use this team.")
}

/** A repository joins as a whole. Any other folder joins by itself, whatever lies above it. */
function folderToJoinFrom(cwd: string): TeamLocation {
  if (findRepository(cwd) || process.env.EARSHOT_DIR) return locateFolder(cwd, process.env)
  const root = realPathOf(cwd)
  return { root, dir: join(root, ".earshot") }
}

async function refuseToHideATeam({ root, dir }: TeamLocation, earlier: GuestFile | null, url: string): Promise<void> {
  // A further invitation from the same hub is how a token is renewed.
  if (earlier && earlier.url !== url && (await stillWorks(earlier)))
    throw new EarshotError(
      "conflict",
      `${root} has joined the team at ${earlier.url} already.`,
      "Accept it in another folder, or run earshot leave first. The invitation is still good.",
    )
  if (!earlier && existsSync(join(dir, "earshot.db")))
    throw new EarshotError(
      "conflict",
      `${root} has a team of its own, which this would hide.`,
      "Accept it in another folder. Or add --force: that team is kept, and comes back with earshot leave.",
    )
}

function explainUnreachable(cause: unknown, url: string): unknown {
  if (errorCode(cause) !== "hub_unreachable") return cause
  const hint = LOOPBACK.test(url)
    ? "That address works only on the hub's own machine. There, run earshot serve --host 0.0.0.0. Here, give its address with --url."
    : "Check that it runs, or give another address with --url."
  return new EarshotError("hub_unreachable", errorMessage(cause), `${hint} The same invitation can be tried again.`)
}

export async function leave(cli: Invocation, { force = false }: { force?: boolean }): Promise<void> {
  const location = joinedFolder(process.cwd(), process.env)
  if (!location)
    throw new EarshotError(
      "conflict",
      "this folder has accepted no invitation, so there is nothing to leave.",
      "earshot retire NAME takes a member off the team.",
    )
  const path = guestFileIn(location.dir)
  const file = keptIn(path)
  const isRevoked =
    file !== null &&
    (await giveUp(file).then(
      () => true,
      (cause: unknown) => {
        if (force) return false
        throw new EarshotError(
          errorCode(cause),
          errorMessage(cause),
          "Try again, or add --force to leave without telling it.",
        )
      },
    ))

  // Left connected, a client would start a team of its own here.
  const outcomes = await disconnectClients({ client: undefined, dryRun: false, location, env: process.env }, cli)
  for (const { error } of outcomes) if (error) throw fromFailure({ error })
  for (const ours of [path, keyFileIn(location.dir)]) rmSync(ours, { force: true })
  const leftOvers = [".gitignore", "hooks.log", "hooks.log.old", "transcript.json", TRANSCRIPT_OFFSETS]
  if (readdirSync(location.dir).every((name) => leftOvers.includes(name))) rmSync(location.dir, { recursive: true })

  const disconnected = outcomes.map(({ client }) => client)
  const lines = [
    `${location.root} has left the team${file ? ` at ${file.url}` : ""}.`,
    isRevoked ? "Its token is revoked." : "The hub was not told. There, earshot token revoke ends the token.",
    disconnected.length > 0 && `Disconnected: ${listed(outcomes.map(({ title }) => title))}.`,
  ]
  await cli.show({ left: true, revoked: isRevoked, disconnected }, () => printable(lines.filter(Boolean).join(" ")))
}

/** One that is damaged is as good as none. */
function keptIn(path: string): GuestFile | null {
  try {
    return readGuestFile(path)
  } catch {
    return null
  }
}

async function giveUp(file: GuestFile): Promise<void> {
  await callerWith(file)
    .call("leave", {})
    .catch((cause: unknown) => {
      if (errorCode(cause) !== "unauthorized") throw cause
    })
}

/** Nobody has it any more. Resolves with what to tell the user. */
function giveUpEarlier(file: GuestFile): Promise<string> {
  return giveUp(file).then(
    () => "The token that this folder had before is given up.",
    () => `The token that this folder had before could not be given up at ${file.url}. Have it revoked there.`,
  )
}

function stillWorks(file: GuestFile): Promise<boolean> {
  return callerWith(file)
    .call("me", {})
    .then(
      () => true,
      (cause: unknown) => errorCode(cause) !== "unauthorized",
    )
}

function callerWith({ url, token }: GuestFile): Caller {
  return new BatchingCaller(
    new HubConnection({ finder: remoteHub(url, token), transport: httpTransport, via: "api", retryFor: 3 * SECOND }),
  )
}
