import type { Clock } from "../../core/clock.js"
import type { Log } from "../../core/log.js"
import type { Commit } from "../store/store.js"
import type { Transaction } from "../store/transaction.js"
import type { Context, WriteContext } from "./context.js"
import type { Gateway } from "./gateway.js"
import { SYSTEM_MEMBER } from "./teammate.js"

/** What the hub's background workers, such as hosted agents and webhooks, have of one team. */
export interface TeamServices {
  clock: Clock
  log: Log
  /** The top of the main worktree, and the state folder. */
  root: string
  dir: string
  /** This hub's id among the hubs that share the team. */
  hubId(): number
  gateway: Gateway
  read<Result>(work: (context: Context) => Promise<Result>): Promise<Result>
  change<Result>(work: (change: WriteContext) => Promise<Result>): Promise<Result>
}

/** Has the background workers check all their work again after the commit. */
export function notifyWorkers(tx: Transaction): void {
  tx.toNotify.add(SYSTEM_MEMBER.id)
}

/** Every team has the human, who joins first. */
const FIRST_MEMBER = 1

/** When news of another hub's commit was lost, all members are notified, which must count for the workers too. */
export function notifiesWorkers({ toNotify, isOwn }: Commit): boolean {
  return toNotify.has(SYSTEM_MEMBER.id) || (!isOwn && toNotify.has(FIRST_MEMBER))
}
