import type { Caller, OperationName } from "../../contract/operations.js"
import type { Settings } from "../../contract/settings.js"
import type { EarshotError } from "../../core/errors.js"
import type { Credentials } from "./credentials.js"

export interface CallOrigin extends Credentials {
  hubUrl: string
  /** Aborted when the caller hangs up. */
  signal?: AbortSignal
  /** Shared by calls that came as one list. Once one must be tried again, no later one may take effect before it. */
  sequence?: { brokenBy?: EarshotError; diskFull?: EarshotError; keys?: ReadonlySet<string> }
  /** This call's key in its list, and whether the client has sent it before. */
  listed?: { key: string; isRepeat: boolean }
}

/** All that a surface knows of the hub. */
export interface Gateway {
  /** `input` is unchecked. An `EarshotError` in its place stands for a body that could not be read. */
  call(name: OperationName, input: unknown, origin: CallOrigin): Promise<unknown>
  /** The caller must have been found to be a human. `stopping` says that the hub can wait no longer. */
  exportTeam(write: (text: string, stopping: AbortSignal) => Promise<void>): Promise<void>
  readonly settings: Settings
  /** What is wrong with the settings file, while the hub goes by the last good one. */
  readonly settingsProblem: string | null
}

/** The teams that a hub serves. */
export interface Gateways {
  readonly isShared: boolean
  /** That of the token's team. For the local user, that of the team in whose repository the hub was started. */
  gatewayFor(token: string | null): Promise<Gateway>
  /** Throws the reason why the hub can't serve just now, if there is one. */
  checkReady(): Promise<void>
}

export function createCaller(gateway: Gateway, origin: CallOrigin): Caller {
  return {
    call: (name, input, options) => gateway.call(name, input, { ...origin, signal: options?.signal }) as never,
  }
}
