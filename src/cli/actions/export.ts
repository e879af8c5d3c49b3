import { statSync } from "node:fs"
import { type FileHandle, open, rename, rm } from "node:fs/promises"
import { resolve } from "node:path"
import { httpTransport, startRequest } from "../../agent/sdk/http-transport.js"
import { HubConnection } from "../../agent/sdk/hub-connection.js"
import { type ExportCounts, type ExportFooter, exportCounts } from "../../contract/export-format.js"
import type { Transport } from "../../contract/transport.js"
import { EarshotError, errorCode, errorMessage } from "../../core/errors.js"
import { printable } from "../../core/text.js"
import type { Invocation } from "../helpers/invocation.js"
import { megabytes, progress } from "../helpers/progress.js"
import { printBytes, printStderr } from "../helpers/terminal.js"
import { viewCounts } from "../views/counts.js"

const ROUTE = { method: "GET", path: "/v1/export" } as const
const MAX_LAST_LINE_BYTES = 8192

export async function exportTo(cli: Invocation, file: string): Promise<void> {
  if (file === "-") {
    if (cli.json) throw new EarshotError("usage", "the export and --json can't share standard output.", "Name a file.")
    return printStderr(`Exported ${viewCounts(await download(cli, printBytes))}.`)
  }
  const path = resolve(file)
  const counts = await replaceAtomically(path, (draft) =>
    download(cli, (bytes) => draft.appendFile(bytes).catch(unwritable(path))),
  )
  await cli.show({ ...counts, path }, () => `Exported ${viewCounts(counts)} to ${printable(path)}.`)
}

/** Keeps an earlier backup until the new one is whole and on disk. write-file-atomic can't take a stream. */
async function replaceAtomically<Result>(path: string, fill: (draft: FileHandle) => Promise<Result>): Promise<Result> {
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false)
    throw new EarshotError("invalid_input", `${path} is no ordinary file.`, "Name a file, or - for standard output.")
  const draftPath = `${path}.${process.pid}.part`
  const draft = await open(draftPath, "w", 0o600).catch(unwritable(path))
  try {
    const result = await fill(draft)
    await draft.sync().catch(unwritable(path))
    await rename(draftPath, path).catch(unwritable(path))
    return result
  } finally {
    await draft.close()
    await rm(draftPath, { force: true })
  }
}

function unwritable(path: string): (cause: unknown) => never {
  return (cause) => {
    const why =
      { ENOENT: "its folder doesn't exist", ENOSPC: "the disk is full" }[errorCode(cause)] ?? errorMessage(cause)
    throw new EarshotError("invalid_input", `${path} can't be written: ${why}.`)
  }
}

/**
 * Streams the export through a `HubConnection`, so that the hub is found, started and failed over as for any call. The
 * transport writes the bytes out as they arrive, and passes on only the last line as the response.
 */
async function download(cli: Invocation, write: (bytes: Buffer) => Promise<void>): Promise<ExportCounts> {
  const bar = progress()
  let hasBegun = false
  const transport: Transport = async (endpoint, request) => {
    if (request.path !== ROUTE.path) return httpTransport(endpoint, request)
    // A retry would write the export's start again, after what has been written already.
    if (hasBegun) throw cutOffError()
    const { status, headers, body: incoming } = await startRequest(endpoint, request)
    hasBegun = status === 200
    let [tail, size] = [Buffer.alloc(0), 0]
    try {
      for await (const bytes of incoming) {
        if (status === 200) await write(bytes)
        tail = Buffer.concat([tail, bytes]).subarray(-MAX_LAST_LINE_BYTES)
        size += bytes.length
        bar.show(() => `Exporting: ${megabytes(size)}`)
      }
    } catch (cause) {
      if (cause instanceof EarshotError) throw cause
    }
    const body = tail.toString().trimEnd().split("\n").at(-1) ?? ""
    if (status !== 200 || /^\{"end":.*"\}$/.test(body)) return { status, headers, body }
    throw cutOffError()
  }
  try {
    const connection = new HubConnection({ ...cli.connection.options, transport })
    return exportCounts((await connection.request<ExportFooter>(() => ROUTE, undefined, { isStream: true })).end)
  } finally {
    bar.end()
  }
}

/** Its code is not retryable, since part of the export has been written. */
function cutOffError(): EarshotError {
  return new EarshotError("internal", "the export was cut off before its end.", "Run it again.")
}
