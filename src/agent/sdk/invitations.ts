import { linkSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Output } from "../../contract/operations.js"
import { randomSecret, sha256 } from "../../core/digest.js"
import { SECOND } from "../../core/duration.js"
import type { Environment } from "../../core/environment.js"
import { EarshotError, errorCode, errorMessage, orNull } from "../../core/errors.js"
import { type Invitation, parseInvitation } from "../../core/invitation.js"
import { userStateFolder } from "../../core/user-paths.js"
import { type GuestFile, guestFileIn, locateFolder, readGuestFile } from "../../shared/local/joined-folder.js"
import { httpTransport } from "./http-transport.js"
import { HubConnection } from "./hub-connection.js"
import { remoteHub } from "./hub-finder.js"

// An invitation works once. To make redeeming it safe to repeat, a random key is saved before the hub is asked, and the
// hub gives the same token to a repeat with the same key. A folder that can't be written fails before it is used up.

export function remoteConnection(url: string, token: string, retryFor = 3 * SECOND): HubConnection {
  return new HubConnection({ finder: remoteHub(url, token), transport: httpTransport, via: "api", retryFor })
}

/** Exchanges an invitation for a token, and saves the token in `path`. */
export async function redeemInvitation(path: string, { url, secret }: Invitation, retryFor?: number) {
  const key = await writingIn(dirname(path), async () => ensureKey(dirname(path)))
  const request = { method: "POST", path: "/v1/invitations/accept", body: JSON.stringify({ key }) } as const
  const { token } = await remoteConnection(url, secret, retryFor).request<Output<"accept">>(() => request)
  return saveGuestFile(path, { url, token, invitation: sha256(secret) })
}

export function saveGuestFile(path: string, credentials: Omit<GuestFile, "inode">): Promise<GuestFile> {
  return writingIn(dirname(path), async () => {
    const { writeAtomically } = await import("../../core/atomic-write.js")
    // An atomic write would follow a link, and keep the owner of another user's file.
    const existing = lstatSync(path, { throwIfNoEntry: false })
    if (existing && (existing.isSymbolicLink() || existing.uid !== (process.getuid?.() ?? 0))) rmSync(path)
    const file = { ...credentials, inode: statSync(dirname(path)).ino }
    writeAtomically(path, JSON.stringify(file), { mode: 0o600 })
    return file
  })
}

export function isFromInvitation(file: GuestFile | null, { secret }: Invitation): file is GuestFile {
  return file?.invitation === sha256(secret)
}

/** For a program that is given the same invitation at every start: redeems it once, and then reuses the token. */
export async function credentialsFor(
  text: string,
  { cwd, url, tokenDir, retryFor }: { cwd: string; url?: string; tokenDir?: string; retryFor: number },
  env: Environment,
): Promise<{ url: string; token: string }> {
  const parsed = parseInvitation(text)
  const invitation = { ...parsed, url: url ?? parsed.url }
  const path = join(tokenDir ?? userStateFolder(env), `guest-${sha256(invitation.secret).slice(0, 16)}.json`)
  const acceptedHere = orNull(() => readGuestFile(guestFileIn(locateFolder(cwd, env).dir)))
  const saved = [acceptedHere, readGuestFile(path)].find((file) => isFromInvitation(file, invitation))
  const file = saved ?? (await redeemInvitation(path, invitation, retryFor))
  return { url: url ?? file.url, token: file.token }
}

export function keyFileIn(dir: string): string {
  return join(dir, "guest.key")
}

/** A link, unlike a rename, fails if the key exists. So two processes that race both get the first one's key. */
function ensureKey(dir: string): string {
  mkdirSync(dir, { recursive: true, mode: 0o700 })
  // A folder with other things in it is not ours to hide from git.
  if (readdirSync(dir).length === 0) writeFileSync(join(dir, ".gitignore"), "*\n", { mode: 0o600 })
  const draft = `${keyFileIn(dir)}.${randomSecret(6)}`
  writeFileSync(draft, randomSecret(24), { mode: 0o600, flag: "wx", flush: true })
  try {
    linkSync(draft, keyFileIn(dir))
  } catch (cause) {
    if (errorCode(cause) !== "EEXIST") throw cause
  } finally {
    rmSync(draft)
  }
  return readFileSync(keyFileIn(dir), "utf8")
}

function writingIn<Result>(dir: string, write: () => Promise<Result>): Promise<Result> {
  return write().catch((cause: unknown) => {
    throw new EarshotError(
      "forbidden",
      `the credentials can't be kept in ${dir} (${errorMessage(cause)}).`,
      "Make that folder writable, and try again with the same invitation.",
    )
  })
}
