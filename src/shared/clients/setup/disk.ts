import { existsSync, lstatSync, mkdirSync, readFileSync, rmdirSync, rmSync, statSync } from "node:fs"
import { dirname } from "node:path"
import { writeAtomically } from "../../../core/atomic-write.js"
import { errorCode } from "../../../core/errors.js"

// Reads and writes the user's own files. Error messages here complete "FILE was left as it is, because".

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
  // An atomic write replaces the file, and so would ignore its mode.
  if (mode !== undefined && (mode & 0o222) === 0) throw new Error("it is read-only")
}

/** Writes through a symbolic link, and keeps an existing file's mode. A new file is private. */
export function replaceFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true })
  writeAtomically(path, text, { mode: existsSync(path) ? undefined : 0o600 })
}

/** Also removes the folders that this leaves empty, up to `outermost`. */
export function removeFile(path: string, outermost: string): void {
  rmSync(path)
  try {
    for (let folder = dirname(path); folder.startsWith(outermost); folder = dirname(folder)) rmdirSync(folder)
  } catch {
    // The folder holds other files by now.
  }
}

/** The outermost folder that creating this file would also create, or else the file itself. */
export function firstMissing(path: string): string {
  return existsSync(dirname(path)) ? path : firstMissing(dirname(path))
}

export function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false
}
