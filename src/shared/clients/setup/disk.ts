import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs"
import { dirname } from "node:path"
import { errorCode } from "../../../core/errors.js"
import { realPathOf } from "../../local/location.js"

// Reads and writes files that are the user's. What is thrown ends a sentence about the file.

export function readIfExists(path: string): string | null {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path))
  } catch (cause) {
    if (errorCode(cause) === "ENOENT") return null
    throw cause
  }
}

export function requireWritable(path: string): void {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode
  if (mode === undefined && isLink(path)) throw new Error("it is a link to a file that is not there")
  // Replacing it would get past this.
  if (mode !== undefined && (mode & 0o222) === 0) throw new Error("it is read-only")
}

/** Atomic, through a link if the file is one, and with the file's own permissions. */
export function replaceFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true })
  const target = realPathOf(path)
  const draft = `${target}.earshot-${process.pid}`
  try {
    writeFileSync(draft, text, { mode: 0o600, flush: true })
    if (existsSync(target)) chmodSync(draft, statSync(target).mode)
    renameSync(draft, target)
  } finally {
    rmSync(draft, { force: true })
  }
}

/** And the folders up to `outermost`, where nothing else is in them. */
export function removeFile(path: string, outermost: string): void {
  rmSync(path)
  try {
    for (let folder = dirname(path); folder.startsWith(outermost); folder = dirname(folder)) rmdirSync(folder)
  } catch {
    // It holds something else by now.
  }
}

export function firstMissing(path: string): string {
  return existsSync(dirname(path)) ? path : firstMissing(dirname(path))
}

export function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false
}
