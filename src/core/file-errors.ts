import { EarshotError, errorCode, errorMessage } from "./errors.js"

export function diskFull(folder: string): EarshotError {
  return new EarshotError(
    "disk_full",
    `the disk that holds ${folder} is full, so nothing was changed.`,
    "Free some space and try again. What was stored before is safe.",
  )
}

/** Turns a failed write in the state folder into an error with a fix. Unknown causes are returned unchanged. */
export function explainFileError(cause: unknown, folder: string): unknown {
  const code = errorCode(cause)
  if (code === "ENOSPC" || code === "EDQUOT") return diskFull(folder)
  if (!["EACCES", "EPERM", "EROFS", "ENOTDIR", "EEXIST"].includes(code)) return cause
  return new EarshotError(
    "forbidden",
    `the team's state can't be kept in ${folder} (${errorMessage(cause)}).`,
    "Make that folder writable, or set EARSHOT_DIR to another.",
  )
}
