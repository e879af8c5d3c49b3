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
const LONGEST_LAST_LINE = 8192

export async function exportTo(cli: Invocation, file: string): Promise<void> {
  if (file === "-") {
    if (cli.json) throw new EarshotError("usage", "the export and --json can't share standard output.", "Name a file.")
    return printStderr(`Exported ${viewCounts(await download(cli, printBytes))}.`)
  }
  const path = resolve(file)
  const counts = await replacing(path, (draft) =>
    download(cli, (bytes) => draft.appendFile(bytes).catch(unwritable(path))),
  )
  await cli.show({ ...counts, path }, () => `Exported ${viewCounts(counts)} to ${printable(path)}.`)
}

/** An earlier backup stays until the new one is whole and on disk. */
async function replacing<Result>(path: string, fill: (draft: FileHandle) => Promise<Result>): Promise<Result> {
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

/** Through a link, which finds, starts and changes hubs. To that, the export's last line is the whole answer. */
async function download(cli: Invocation, write: (bytes: Buffer) => Promise<void>): Promise<ExportCounts> {
  const bar = progress()
  let hasBegun = false
  const transport: Transport = async (endpoint, request) => {
    if (request.path !== ROUTE.path) return httpTransport(endpoint, request)
    // Another hub would begin again, behind what the first has sent.
    if (hasBegun) throw cutOff()
    const incoming = await startRequest(endpoint, request)
    const { statusCode: status = 0, headers } = incoming
    hasBegun = status === 200
    let [tail, size] = [Buffer.alloc(0), 0]
    try {
      for await (const bytes of incoming) {
        if (status === 200) await write(bytes)
        tail = Buffer.concat([tail, bytes]).subarray(-LONGEST_LAST_LINE)
        size += bytes.length
        bar.show(() => `Exporting: ${megabytes(size)}`)
      }
    } catch (cause) {
      if (cause instanceof EarshotError) throw cause
    }
    const body = tail.toString().trimEnd().split("\n").at(-1) ?? ""
    if (status !== 200 || /^\{"end":.*"\}$/.test(body)) return { status, headers, body }
    throw cutOff()
  }
  try {
    const link = new HubConnection({ ...cli.connection.options, transport })
    return await link.request(
      () => ROUTE,
      (last) => exportCounts((last as ExportFooter).end),
      { isStream: true },
    )
  } finally {
    bar.end()
  }
}

/** Not a failure that the link would try again, since part of it has been written. */
function cutOff(): EarshotError {
  return new EarshotError("internal", "the export was cut off before its end.", "Run it again.")
}
