import type { Caller, OperationName } from "../../contract/operations.js"
import type { Settings } from "../../contract/settings.js"
import type { EarshotError } from "../../core/errors.js"
import type { Credentials } from "./credentials.js"

/** Who makes a call, and over what connection. */
export interface CallOrigin extends Credentials {
  hubUrl: string
  /** Aborted when the caller hangs up. */
  signal?: AbortSignal
  /** Shared by the calls of one batch. Once one must be retried, no later one may take effect before it. */
  sequence?: { brokenBy?: EarshotError; diskFull?: EarshotError; keys?: ReadonlySet<string> }
  /** This call's key in its batch, and whether the client has sent it before. */
  listed?: { key: string; isRepeat: boolean }
}

/** One team, as the endpoints and the hosted agents call it. */
export interface Gateway {
  /** `input` is not validated yet. An `EarshotError` in its place stands for a body that could not be read. */
  call(name: OperationName, input: unknown, origin: CallOrigin): Promise<unknown>
  /** Check first that the caller is a human. `stopping` is aborted when the hub can wait no longer. */
  exportTeam(write: (text: string, stopping: AbortSignal) => Promise<void>): Promise<void>
  readonly settings: Settings
  /** What is wrong with the settings file, while the last good settings apply. */
  readonly settingsProblem: string | null
}

/** The teams that a hub serves. */
export interface Gateways {
  readonly isShared: boolean
  /** The token's team, or for the local user the team in whose repository the hub was started. */
  gatewayFor(token: string | null): Promise<Gateway>
  /** Throws the reason why the hub can't serve just now, if there is one. */
  checkReady(): Promise<void>
}

export function createCaller(gateway: Gateway, origin: CallOrigin): Caller {
  return {
    call: (name, input, options) => gateway.call(name, input, { ...origin, signal: options?.signal }) as never,
  }
}
