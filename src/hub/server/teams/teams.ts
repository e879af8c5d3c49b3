import type { Gateways } from "../../team/gateway.js"
import type { OpenTeam } from "./open-team.js"

/** What a hub serves: one team on SQLite, or every team on a PostgreSQL. */
export interface Teams extends Gateways {
  /** The team in whose repository the hub was started. */
  readonly own: OpenTeam | null
  readonly open: readonly OpenTeam[]
  refuseNewCalls(): void
  /** Finishes what is under way. */
  close(): Promise<void>
}
