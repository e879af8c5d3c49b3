import { writeFileSync } from "node:fs"
import writeFileAtomic from "write-file-atomic"

/** Replaces a file whole or not at all. It follows a symbolic link, and by default keeps an existing file's mode. */
export function writeAtomically(path: string, text: string, options: { mode?: number; fsync?: boolean }): void {
  // The library takes a partial write for a whole one, which on a full disk would leave a truncated file.
  writeFileAtomic.sync(path, "", { ...options, tmpfileCreated: (draft) => writeFileSync(draft, text) })
}
