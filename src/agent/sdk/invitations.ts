import { linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Output } from "../../contract/operations.js"
import { randomSecret, sha256 } from "../../core/digest.js"
import { SECOND } from "../../core/duration.js"
import type { Environment } from "../../core/environment.js"
import { EarshotError, errorCode, errorMessage } from "../../core/errors.js"
import { type Invitation, parseInvitation } from "../../core/invitation.js"
import { userStateFolder } from "../../core/user-paths.js"
import { type GuestFile, guestFileIn, locateFolder, readGuestFile } from "../../shared/local/joined-folder.js"
import { httpTransport } from "./http-transport.js"
import { HubConnection } from "./hub-connection.js"
import { remoteHub } from "./hub-finder.js"

/**
 * Exchanges an invitation for a token, which is kept in `path`. The key is on disk before the hub is asked, so a run
 * that is cut off at any point can be repeated, and a folder that can't be written doesn't use the invitation up.
 */
export async function redeemInvitation(
  path: string,
  { url, secret }: Invitation,
  patience = 3 * SECOND,
): Promise<GuestFile> {
  const dir = dirname(path)
  const key = writingIn(dir, () => keyIn(dir))
  const link = new HubConnection({
    finder: remoteHub(url, secret),
    transport: httpTransport,
    via: "api",
    retryFor: patience,
  })
  const { token } = await link.request(
    () => ({ method: "POST", path: "/v1/invitations/accept", body: JSON.stringify({ key }) }),
    (body) => body as Output<"accept">,
  )
  return saveGuestFile(path, { url, token, invitation: sha256(secret) })
}

export function saveGuestFile(path: string, credentials: Omit<GuestFile, "inode">): GuestFile {
  return writingIn(dirname(path), () => {
    const file = { ...credentials, inode: statSync(dirname(path)).ino }
    renameSync(draftOf(path, JSON.stringify(file)), path)
    return file
  })
}

export function isFromInvitation(file: GuestFile | null, { secret }: Invitation): file is GuestFile {
  return file?.invitation === sha256(secret)
}

/** For a program that is given the same string at every start. */
export async function credentialsFor(
  written: string,
  { cwd, url, tokenDir, patience }: { cwd: string; url?: string; tokenDir?: string; patience: number },
  env: Environment,
): Promise<{ url: string; token: string }> {
  const given = parseInvitation(written)
  const invitation = { ...given, url: url ?? given.url }
  const dir = tokenDir ?? userStateFolder(env)
  const path = join(dir, `guest-${sha256(invitation.secret).slice(0, 16)}.json`)
  const kept = [acceptedInFolder(cwd, env), readGuestFile(path)].find((file) => isFromInvitation(file, invitation))
  const file = kept ?? (await redeemInvitation(path, invitation, patience))
  return { url: url ?? file.url, token: file.token }
}

export function keyFileIn(dir: string): string {
  return join(dir, "guest.key")
}

function acceptedInFolder(cwd: string, env: Environment): GuestFile | null {
  try {
    return readGuestFile(guestFileIn(locateFolder(cwd, env).dir))
  } catch {
    return null
  }
}

/** Of two processes that race, both get the first one's. */
function keyIn(dir: string): string {
  mkdirSync(dir, { recursive: true, mode: 0o700 })
  // A folder with other things in it is not ours to hide from git.
  if (readdirSync(dir).length === 0) writeFileSync(join(dir, ".gitignore"), "*\n", { mode: 0o600 })
  const draft = draftOf(keyFileIn(dir), randomSecret(24))
  try {
    linkSync(draft, keyFileIn(dir))
  } catch (cause) {
    if (errorCode(cause) !== "EEXIST") throw cause
  } finally {
    rmSync(draft)
  }
  return readFileSync(keyFileIn(dir), "utf8")
}

function draftOf(path: string, text: string): string {
  const draft = `${path}.${randomSecret(6)}`
  writeFileSync(draft, text, { mode: 0o600, flag: "wx", flush: true })
  return draft
}

function writingIn<Result>(dir: string, work: () => Result): Result {
  try {
    return work()
  } catch (cause) {
    throw new EarshotError(
      "forbidden",
      `the credentials can't be kept in ${dir} (${errorMessage(cause)}).`,
      "Make that folder writable, and try again with the same invitation.",
    )
  }
}
