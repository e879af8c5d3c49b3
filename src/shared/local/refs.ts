import { createHash } from "node:crypto"
import { closeSync, constants, existsSync, fstatSync, openSync, readSync } from "node:fs"
import { resolve, sep } from "node:path"
import type { Input } from "../../contract/operations.js"
import { sha256 } from "../../core/digest.js"
import { EarshotError, errorCode, errorMessage, orNull } from "../../core/errors.js"
import { asText, isRecord } from "../../core/json.js"
import { MAX_SNAPSHOT_BYTES } from "../../core/limits.js"
import { isWithin } from "../../core/paths.js"
import { oneLine, quoted } from "../../core/text.js"
import { askGit } from "./ask-git.js"
import { dropboxIn } from "./dropbox.js"
import { findRepository, locateTeam, realPathOf, type TeamLocation } from "./location.js"
import { isLinkedToAny, locateInTeam, repositoriesOf, repositoryNamed } from "./repositories.js"

// Resolves a message's ref in the sender's process, which has the files and the repository. Everything here is
// synchronous, so that messages leave in the order in which they were sent.

export const COMMIT_HASH = /^([\da-f]{40}|[\da-f]{64})$/

export interface Sender {
  cwd: string
  /** Null where the hub is elsewhere. */
  stateFolder: string | null
  /** A guest's state folder holds only a token, and its hub is elsewhere. */
  isGuest?: boolean
  /** Limits file refs to the worktree and the dropbox, since a model's client may not let it read elsewhere. */
  isConfined?: boolean
}

type Envelope = Input<"send">

/** Pins a commit to its hash, and adds a file's snapshot. A malformed ref is left for the hub to refuse. */
export function resolveRef(envelope: Envelope, sender: Sender): Envelope {
  const [field, written] = Object.entries(envelope).find(([name]) => /^ref$/i.test(name)) ?? []
  const { type, value, repository } = partsOf(written)
  if (!field || typeof value !== "string" || value === "") return envelope
  if (type !== "commit" && (type !== "file" || envelope.snapshot)) return envelope
  const team = teamWithLinks(sender)
  const from = team && typeof repository === "string" ? repositoryNamed(team, repository).root : sender.cwd
  if (type === "commit") {
    const others = team && repository === undefined ? repositoriesOf(team).map(({ root }) => root) : []
    const { hash, folder } = findCommit(value.trim(), from, others)
    const name = repository ?? (team && locateInTeam(team, folder)?.repository.name) ?? undefined
    return { ...envelope, [field]: { type, value: hash, repository: name } }
  }
  const path = findFile(value, from, sender)
  const snapshot = snapshotOf(path)
  // The hub doesn't know the sender's folder, and needs the full path to tell which repository the file is in.
  const isInTeam = team && !path.startsWith(team.dir + sep) && locateInTeam(team, path)
  if (isInTeam) return { ...envelope, snapshot, [field]: { type, value: path } }
  // Every system reads forward slashes, and a teammate may not be on Windows.
  const portable = value.replaceAll(sep, "/")
  return { ...envelope, snapshot, ...(portable !== value && { [field]: { type, value: portable, repository } }) }
}

function teamWithLinks({ cwd, stateFolder: dir, isGuest }: Sender): TeamLocation | null {
  return dir !== null && !isGuest && isLinkedToAny({ dir }) ? locateTeam(cwd, { EARSHOT_DIR: dir }) : null
}

/** With one of these fields a report isn't filed as passive: it has a kind, inherits one, or asks for an answer. */
const DECIDES_KIND =
  /^(kind|(message_?)?type|reply_?to|replaces|deadline|options|requires_?response|response_?required)$/i

function isSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value) && value !== "false"
}

/** Makes `report` the message's file. `store` is given the file's name and text, and returns the path to refer to. */
export function withReport(
  envelope: Envelope,
  report: unknown,
  store = (name: string, _text: string) => name,
): Envelope {
  if (typeof report !== "string" || report.trim() === "")
    throw new EarshotError("invalid_input", "the report must be text, and not empty.")
  if (envelope.ref)
    throw new EarshotError("invalid_input", "a report becomes the message's ref, so give only one of them.")
  const headline = asText(envelope.subject ?? envelope.text ?? "").slice(0, 40)
  const words = headline.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["report"]
  // The name has the content's hash, so that no report overwrites another, and a repeated send is the same message.
  const name = `${words.join("-")}-${sha256(report).slice(0, 8)}.md`
  const value = store(name, report)
  const hasKind = Object.entries(envelope).some(([field, value]) => DECIDES_KIND.test(field) && isSet(value))
  return {
    ...envelope,
    ...(!hasKind && { kind: "ingest" }),
    ref: { type: "file", value },
    snapshot: { base64: Buffer.from(report).toString("base64") },
  }
}

function partsOf(ref: unknown): { type?: string; value?: unknown; repository?: unknown } {
  if (isRecord(ref)) {
    const { type, value, repository } = Object.fromEntries(
      Object.entries(ref).map(([name, part]) => [name.toLowerCase(), part]),
    )
    return { type: asText(type).trim().toLowerCase(), value, repository }
  }
  if (typeof ref !== "string") return {}
  const [, type, value] = /^(\w+):\s*(.*)$/s.exec(ref.trim()) ?? []
  return partsOf(type ? { type, value } : { ...orNull(() => JSON.parse(ref)) })
}

/** A hash means the same everywhere, so one that isn't in `cwd` is looked for in `others`. A branch's name doesn't. */
function findCommit(name: string, cwd: string, others: readonly string[]): { hash: string; folder: string } {
  for (const folder of /^[\da-f]{7,}$/.test(name) ? [cwd, ...others] : [cwd]) {
    const hash = findRepository(folder) && hashOfCommit(name, folder)
    if (hash) return { hash, folder }
  }
  if (!findRepository(cwd) && COMMIT_HASH.test(name)) return { hash: name, folder: cwd }
  throw new EarshotError(
    "not_found",
    `the ref ${quoted(name)} names no commit in ${cwd}.`,
    "Give a commit's hash, a branch or a tag.",
  )
}

function hashOfCommit(name: string, cwd: string): string | null {
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name.replaceAll("\0", "?")}^{commit}`]
  const { stdout, error } = askGit(cwd, ...args)
  if (error)
    throw new EarshotError("not_installed", "git is not on your PATH, so the commit can't be checked.", "Install git.")
  return COMMIT_HASH.test(stdout.trim()) ? stdout.trim() : null
}

function findFile(written: string, cwd: string, sender: Sender): string {
  const { stateFolder, isConfined } = sender
  const dropbox = stateFolder === null ? [] : [dropboxIn(stateFolder)]
  const candidates = [cwd, ...dropbox].map((folder) => resolve(folder, written))
  const path = realPathOf(candidates.find((candidate) => existsSync(candidate)) ?? resolve(cwd, written))
  // Checked before the file is read, so that the error doesn't tell what exists elsewhere.
  if (isConfined && !isReadableByModels(path, sender)) {
    throw new EarshotError(
      "forbidden",
      `${quoted(written)} is outside your worktree and the dropbox, so it can't be sent.`,
      "Refer to a file in one of them, or give the text as report.",
    )
  }
  return path
}

function snapshotOf(path: string): Envelope["snapshot"] {
  try {
    return readSnapshot(path)
  } catch (cause) {
    const isMissing = ["ENOENT", "ENOTDIR"].includes(errorCode(cause))
    throw new EarshotError(
      isMissing ? "not_found" : "invalid_input",
      `the ref's file, ${oneLine(path, 300)}, ${isMissing ? "does not exist" : `can't be read: ${oneLine(errorMessage(cause), 200)}`}.`,
      "Give a file's path from the current folder, or its name in the dropbox.",
    )
  }
}

/** Excludes git's folder, which is inside the main worktree and holds the hub's token and everyone's mail. */
function isReadableByModels(path: string, { cwd, stateFolder }: Sender): boolean {
  const isIn = (folder: string | null | undefined) => (folder ? isWithin(realPathOf(folder), path) : false)
  const repository = findRepository(cwd)
  if (isIn(stateFolder && dropboxIn(stateFolder))) return true
  return isIn(repository?.worktree ?? cwd) && !isIn(stateFolder) && !isIn(repository?.commonDir)
}

function readSnapshot(path: string): Envelope["snapshot"] {
  // Opening a named pipe would wait for a writer.
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
  try {
    const stats = fstatSync(file)
    if (!stats.isFile()) throw new Error(stats.isDirectory() ? "it is a folder" : "it is no ordinary file")
    const hash = createHash("sha256")
    const kept: Buffer[] = []
    const buffer = Buffer.allocUnsafe(256 * 1024)
    let size = 0
    for (let read = readSync(file, buffer); read > 0; read = readSync(file, buffer)) {
      hash.update(buffer.subarray(0, read))
      size += read
      if (size <= MAX_SNAPSHOT_BYTES) kept.push(Buffer.from(buffer.subarray(0, read)))
    }
    if (size > MAX_SNAPSHOT_BYTES) return { sha256: hash.digest("hex"), size }
    return { base64: Buffer.concat(kept).toString("base64") }
  } finally {
    closeSync(file)
  }
}
