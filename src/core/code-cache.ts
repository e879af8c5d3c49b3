import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Script } from "node:vm"

/** Set by the build. */
declare const BUILT_AT: number

/** One command's compiled code, from one run to the next. Whatever goes wrong with it only costs time. */
export class CodeCache {
  private readonly path: string | undefined
  // V8 checks its own version, but of the source only the length.
  private readonly stamp = `${BUILT_AT} ${process.version} ${process.arch}\n`

  constructor(packageFolder: string, command: string) {
    const folder = folderFor(packageFolder)
    this.path = folder && join(folder, command)
  }

  read(): Buffer | undefined {
    try {
      const bytes = readFileSync(this.path ?? "")
      const { length } = this.stamp
      return bytes.toString("latin1", 0, length) === this.stamp ? bytes.subarray(length) : undefined
    } catch {
      return undefined
    }
  }

  /** Flushed and then renamed, since V8 would run a damaged cache. */
  save(script: Script): void {
    if (!this.path) return
    const draft = `${this.path}.${process.pid}`
    try {
      mkdirSync(dirname(draft), { recursive: true })
      const bytes = Buffer.concat([Buffer.from(this.stamp), script.createCachedData()])
      try {
        writeFileSync(draft, bytes, { mode: 0o600, flush: true })
        renameSync(draft, this.path)
      } finally {
        rmSync(draft, { force: true })
      }
    } catch {
      // The next run compiles again.
    }
  }
}

/** In the package, so that it goes when that is uninstalled. If the package is another user's, in this one's cache. */
function folderFor(packageFolder: string): string | undefined {
  try {
    accessSync(packageFolder, constants.W_OK)
    return join(packageFolder, ".cache")
  } catch {
    const { XDG_CACHE_HOME, HOME } = process.env
    return XDG_CACHE_HOME ? join(XDG_CACHE_HOME, "earshot") : HOME && join(HOME, ".cache", "earshot")
  }
}
