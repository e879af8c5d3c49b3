import { createHash } from "node:crypto"
import type { Stats } from "node:fs"
import { type FileHandle, open, readdir, stat } from "node:fs/promises"
import { basename, join } from "node:path"
import { orNull } from "../../../core/errors.js"
import type { ModelRequest, UsageReader, UsageSource } from "./reader.js"

// Reads what has been added to a conversation's JSON Lines files since the last time. A file is read in chunks, so the
// event loop is never held for long, and a last line with no line break is left for the next time.

const CHUNK_BYTES = 1024 * 1024
const FINGERPRINT_BYTES = 1024
const NEWLINE = 0x0a

interface Format<State> {
  /** Only lines that contain one of these are parsed. */
  markers: readonly string[]
  /** The conversation's other files, such as its subagents'. */
  otherFiles(source: UsageSource): Promise<string[]>
  /** `state` belongs to the file, and is kept from one reading to the next. */
  requestIn(record: unknown, state: Partial<State>, name: string): ModelRequest | undefined
}

interface Position<State> {
  /** A file that still has this version is not even opened. */
  version: string
  offset: number
  /** A hash of the bytes before the offset. If they have changed, the file is another, and is read from its start. */
  fingerprint: string
  /** The time of the last request before the offset. */
  lastAt?: number
  state: Partial<State>
}

export function appendedLinesReader<State>(format: Format<State>): UsageReader {
  return async (source) => {
    const { transcript, after } = source
    const cursor = { ...(source.cursor as Record<string, Position<State>> | undefined) }
    const requests: ModelRequest[] = []
    for (const path of new Set([transcript, ...Object.keys(cursor), ...(await format.otherFiles(source))])) {
      const stats = await stat(path).catch(() => null)
      // Opening a pipe would never return.
      if (!stats?.isFile()) {
        if (path === transcript) throw new Error(`${path} is not a file`)
      } else if (cursor[path]?.version !== versionOf(stats))
        cursor[path] = await readFile(path, stats, cursor[path], format, (request) => {
          if (request.at > after) requests.push(request)
        })
    }
    return { requests, cursor }
  }
}

/** The files anywhere below a folder whose names match. None if there is no such folder. */
export async function filesBelow(folder: string, name: RegExp): Promise<string[]> {
  const paths = await readdir(folder, { recursive: true }).catch(() => [])
  return paths.filter((path) => name.test(path)).map((path) => join(folder, path))
}

function versionOf({ size, mtimeMs }: Stats): string {
  return `${size} ${mtimeMs}`
}

async function readFile<State>(
  path: string,
  stats: Stats,
  last: Position<State> | undefined,
  format: Format<State>,
  onRequest: (request: ModelRequest) => void,
): Promise<Position<State>> {
  const file = await open(path)
  try {
    const isSame = last && last.fingerprint === (await fingerprintAt(file, last.offset))
    const state = isSame ? { ...last.state } : {}
    let offset = isSame ? last.offset : 0
    let lastAt = isSame ? last.lastAt : undefined
    let isAfterDamage = false
    // A damaged line may have been a request. Its time is lost too, so the times on both sides of it get a gap.
    const reportGap = (at: number) => onRequest({ id: `gap at ${at}`, at, tokens: null })
    for await (const lines of wholeLines(file, offset, stats.size)) {
      offset += lines.length
      for (const line of linesWith(format.markers, lines)) {
        const record = orNull(() => JSON.parse(line))
        if (!record && lastAt) reportGap(lastAt)
        isAfterDamage ||= !record
        const request = record && format.requestIn(record, state, basename(path))
        if (!request) continue
        if (isAfterDamage) reportGap(request.at)
        onRequest(request)
        isAfterDamage = false
        lastAt = request.at
      }
    }
    if (isAfterDamage) reportGap(Math.floor(stats.mtimeMs))
    return { version: versionOf(stats), offset, fingerprint: await fingerprintAt(file, offset), lastAt, state }
  } finally {
    await file.close()
  }
}

async function* wholeLines(file: FileHandle, start: number, end: number): AsyncIterable<Buffer> {
  let cutLine: Buffer[] = []
  for (let position = start; position < end; position += CHUNK_BYTES) {
    const chunk = await readBytes(file, position, Math.min(CHUNK_BYTES, end - position))
    const afterLastBreak = chunk.lastIndexOf(NEWLINE) + 1
    if (afterLastBreak > 0) {
      yield Buffer.concat([...cutLine, chunk.subarray(0, afterLastBreak)])
      cutLine = []
    }
    cutLine.push(chunk.subarray(afterLastBreak))
  }
}

function* linesWith(markers: readonly string[], lines: Buffer): Iterable<string> {
  for (let start = 0; start < lines.length; ) {
    const line = lines.subarray(start, lines.indexOf(NEWLINE, start))
    if (markers.some((marker) => line.includes(marker))) yield line.toString()
    start += line.length + 1
  }
}

async function fingerprintAt(file: FileHandle, offset: number): Promise<string> {
  const length = Math.min(offset, FINGERPRINT_BYTES)
  const bytes = await readBytes(file, offset - length, length)
  return createHash("sha256").update(bytes).digest("base64").slice(0, 12)
}

export async function readBytes(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position)
  return buffer.subarray(0, bytesRead)
}
