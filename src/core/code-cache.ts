import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Script } from "node:vm"
import { orNull } from "./errors.js"

/** Set by the build. */
declare const BUILT_AT: number

/** Keeps one command's compiled code between runs. Every error is ignored, since a miss only costs time. */
export class CodeCache {
  private readonly path: string | undefined
  // V8 checks only the length of the source, so the cache records which build it is from.
  private readonly fingerprint = `${BUILT_AT} ${process.version} ${process.arch}\n`

  constructor(packageFolder: string, command: string) {
    const folder = folderFor(packageFolder)
    this.path = folder && join(folder, command)
  }

  read(): Buffer | undefined {
    const bytes = orNull(() => readFileSync(this.path ?? ""))
    const { length } = this.fingerprint
    return bytes?.toString("latin1", 0, length) === this.fingerprint ? bytes.subarray(length) : undefined
  }

  /** Writes atomically, since V8 would run a damaged cache. Loading write-file-atomic would cost every start 4 ms. */
  save(script: Script): void {
    if (!this.path) return
    const draft = `${this.path}.${process.pid}`
    try {
      mkdirSync(dirname(draft), { recursive: true })
      const bytes = Buffer.concat([Buffer.from(this.fingerprint), script.createCachedData()])
      writeFileSync(draft, bytes, { mode: 0o600, flush: true })
      renameSync(draft, this.path)
    } catch {
      orNull(() => rmSync(draft))
    }
  }
}

/** The cache is in the package, so that uninstalling removes it. A read-only package uses the user's cache folder. */
function folderFor(packageFolder: string): string | undefined {
  try {
    accessSync(packageFolder, constants.W_OK)
    return join(packageFolder, ".cache")
  } catch {
    const { XDG_CACHE_HOME, HOME } = process.env
    return XDG_CACHE_HOME ? join(XDG_CACHE_HOME, "earshot") : HOME && join(HOME, ".cache", "earshot")
  }
}
