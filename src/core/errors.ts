/** Every error code, with its HTTP status. */
const STATUS = {
  invalid_input: 400,
  invalid_settings: 400,
  usage: 400,
  no_team: 400,
  unauthorized: 401,
  forbidden: 403,
  denied: 403,
  sandboxed: 403,
  not_joined: 403,
  not_found: 404,
  unknown_name: 404,
  wait_over: 408,
  timed_out: 408,
  deadlock: 409,
  withdrawn: 409,
  conflict: 409,
  key_reused: 409,
  erase_incomplete: 409,
  retired: 410,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  audit_damaged: 500,
  database_damaged: 500,
  database_newer: 500,
  not_installed: 500,
  program_failed: 500,
  database_refused: 500,
  database_busy: 503,
  database_unavailable: 503,
  hub_stopping: 503,
  hub_unreachable: 503,
  disk_full: 507,
} as const

export type ErrorCode = keyof typeof STATUS

/** An error as JSON: in an HTTP response, and in the output of `--json`. */
export interface Failure {
  error: { code: string; message: string; hint?: string }
}

/**
 * The error for every failure that earshot knows. Its `message` names the cause.
 *
 * @example
 * try {
 *   await me.send("tess", "The build is green.")
 * } catch (error) {
 *   if (!(error instanceof EarshotError) || error.code !== "unknown_name") throw error
 *   console.error(error.message, error.hint)
 * }
 */
export class EarshotError extends Error {
  override readonly name = "EarshotError"
  /** What a program can test for, such as `unknown_name` or `hub_unreachable`. Later releases may add codes. */
  readonly code: string
  /** How to fix it, if that is known. */
  readonly hint: string | undefined

  constructor(code: ErrorCode | (string & {}), message: string, hint?: string) {
    super(message)
    this.code = code
    this.hint = hint
  }

  // The package is built as several bundles, each with its own copy of this class.
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "EarshotError"
  }
}

const RETRYABLE = new Set(["hub_stopping", "hub_unreachable", "database_unavailable", "database_busy", "rate_limited"])

/** Whether the same call may succeed a moment later. */
export function isRetryable(code: string): boolean {
  return RETRYABLE.has(code)
}

export function toFailure(cause: unknown): Failure {
  if (!(cause instanceof EarshotError)) return { error: { code: "internal", message: errorMessage(cause) } }
  const { code, message, hint } = cause
  return { error: hint ? { code, message, hint } : { code, message } }
}

/** Checks every field, since a proxy may answer with an `error` of another shape. */
export function isFailure(body: unknown): body is Failure {
  const { code, message, hint = "" } = (body as Partial<Failure> | null | undefined)?.error ?? {}
  return [code, message, hint].every((part) => typeof part === "string")
}

export function fromFailure({ error }: Failure): EarshotError {
  return new EarshotError(error.code, error.message, error.hint)
}

export function httpStatusOf({ error }: Failure): (typeof STATUS)[ErrorCode] {
  return STATUS[error.code as ErrorCode] ?? 500
}

export function errorMessage(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause)
}

/** The message and the hint as one text. */
export function withHint({ message, hint }: { message: string; hint?: string | null }): string {
  return hint ? `${message} ${hint}` : message
}

/** The `code` of one of our errors, or of one from Node or a database driver. */
export function errorCode(cause: unknown): string {
  return cause instanceof Error && "code" in cause ? String(cause.code) : ""
}

/** The result of `read`, or null if it throws. */
export function orNull<Value>(read: () => Value): Value | null {
  try {
    return read()
  } catch {
    return null
  }
}
