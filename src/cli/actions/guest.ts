import { existsSync, readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { TRANSCRIPT_OFFSETS } from "../../agent/hooks/compaction.js"
import { BatchingCaller } from "../../agent/sdk/batching-caller.js"
import {
  isFromInvitation,
  keyFileIn,
  redeemInvitation,
  remoteConnection,
  saveGuestFile,
} from "../../agent/sdk/invitations.js"
import type { Caller } from "../../contract/operations.js"
import { EarshotError, errorCode, errorMessage, fromFailure, orNull } from "../../core/errors.js"
import { parseInvitation } from "../../core/invitation.js"
import { listed, printable } from "../../core/text.js"
import { disconnectClients } from "../../shared/clients/setup/connect.js"
import {
  type GuestFile,
  guestFileIn,
  joinedFolder,
  locateFolder,
  readGuestFile,
} from "../../shared/local/joined-folder.js"
import { findRepository, realPathOf, type TeamLocation } from "../../shared/local/location.js"
import { LOOPBACK } from "../../shared/local/network.js"
import { readInputFile } from "../helpers/input-file.js"
import type { Invocation } from "../helpers/invocation.js"
import { printStderr } from "../helpers/terminal.js"

export async function accept(
  cli: Invocation,
  written: string,
  { profile, url, force = false }: { profile?: string; url?: string; force?: boolean },
): Promise<void> {
  const given = parseInvitation(written === "-" ? await readInputFile("-") : written)
  const invitation = { ...given, url: url ?? given.url }
  const location = folderToJoinFrom(process.cwd())
  const path = guestFileIn(location.dir)
  const earlier = orNull(() => readGuestFile(path))

  let file: GuestFile
  const earlierTokenNotes: string[] = []
  if (isFromInvitation(earlier, invitation)) {
    file = { ...earlier, url: url ?? earlier.url }
    await callerWith(file).call("me", {})
    await saveGuestFile(path, file)
  } else {
    if (!force) await refuseToHideATeam(location, earlier, invitation.url)
    const isNewFolder = !existsSync(location.dir)
    file = await redeemInvitation(path, invitation).catch((cause: unknown) => {
      // After any other error the hub may have issued a token, which a retry with the saved key gets back.
      if (isNewFolder && errorCode(cause) === "unauthorized") rmSync(location.dir, { recursive: true, force: true })
      throw explainUnreachable(cause, invitation.url)
    })
    if (earlier) earlierTokenNotes.push(await revokeEarlier(earlier))
  }

  const hub = callerWith(file)
  const { place, voicePrompt, contextLimit, textLimit, ...me } = await hub.call("me", {})
  const member = profile === undefined ? me : await hub.call("join", { name: me.name, profile })
  const { rooms } = await hub.call("rooms", {})
  const lines = [
    `You are ${member.name} on the team at ${file.url}, in the rooms ${listed(rooms.map(({ name }) => name))}.`,
    ...earlierTokenNotes,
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
  const file = orNull(() => readGuestFile(path))
  let isRevoked = file !== null
  try {
    if (file) await revoke(file)
  } catch (cause) {
    const hint = "Try again, or add --force to leave without telling it."
    if (!force) throw new EarshotError(errorCode(cause), errorMessage(cause), hint)
    isRevoked = false
  }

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

/** A token that the hub refuses has been revoked already. */
async function revoke(file: GuestFile): Promise<void> {
  await callerWith(file)
    .call("leave", {})
    .catch((cause: unknown) => {
      if (errorCode(cause) !== "unauthorized") throw cause
    })
}

/** Revokes the token that a new one has just replaced, and returns what to tell the user. */
function revokeEarlier(file: GuestFile): Promise<string> {
  return revoke(file).then(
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
  return new BatchingCaller(remoteConnection(url, token))
}
