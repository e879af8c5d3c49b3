import fs from "node:fs"
import type { RequestListener, Server } from "node:http"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { sha256 } from "../../../core/digest.js"
import { EarshotError } from "../../../core/errors.js"
import { isWindows } from "../../../core/system/platform.js"
import { closeGracefully, openServer } from "./listeners.js"

// The socket on which the local user reaches a hub. It lies in the state folder where it can. Where that path is too
// long, or that disk holds no sockets (WSL's /mnt/c, Docker's shared folders), it lies in the temporary folder, which the
// system may clean at any time. Each hub has a socket of its own, so that one that is leaving can't remove its successor's.

// The shortest limit on a socket's path is macOS's, 104 bytes.
const MAX_PATH = 100

export class LocalSocket {
  private isReopening = false

  private constructor(
    readonly path: string,
    private server: Server,
    private readonly reopen?: () => Promise<Server>,
  ) {}

  static async open(handle: RequestListener, dir: string): Promise<LocalSocket> {
    const name = `${sha256(dir).slice(0, 12)}-${process.pid}`
    if (isWindows()) {
      const path = String.raw`\\.\pipe\earshot-${name}`
      return new LocalSocket(path, await openServer(handle, { path }))
    }
    const beside = join(dir, `hub-${process.pid}.sock`)
    const server = Buffer.byteLength(beside) <= MAX_PATH && (await openPrivately(handle, beside).catch(() => null))
    if (server) return new LocalSocket(beside, server)
    // Some disks leave a plain file where they refused the socket.
    fs.rmSync(beside, { force: true })

    const path = join(tmpdir().length < 55 ? tmpdir() : "/tmp", `earshot-${process.getuid?.()}`, `${name}.sock`)
    const open = () => {
      makePrivateFolder(dirname(path))
      return openPrivately(handle, path)
    }
    return new LocalSocket(path, await open(), open)
  }

  /** Listens again if the temporary folder was cleaned. Connections that are open stay so. */
  async restore(): Promise<void> {
    if (!this.reopen || this.isReopening || fs.existsSync(this.path)) return
    this.isReopening = true
    // Closing removes the path, so it must come first.
    this.server.close()
    try {
      this.server = await this.reopen()
    } finally {
      this.isReopening = false
    }
  }

  close(): Promise<void> {
    return closeGracefully(this.server)
  }
}

async function openPrivately(handle: RequestListener, path: string): Promise<Server> {
  fs.rmSync(path, { force: true })
  const server = await openServer(handle, { path })
  fs.chmodSync(path, 0o600)
  return server
}

function makePrivateFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
  const stats = fs.lstatSync(folder)
  if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0) return
  throw new EarshotError(
    "forbidden",
    `${folder} is open to other users, so the hub's socket can't go there.`,
    "Remove it, or set TMPDIR.",
  )
}
