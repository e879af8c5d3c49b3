import type { Message } from "../../contract/message.js"
import type { Turn } from "../../contract/operations/turns.js"
import type { Caller } from "../../contract/operations.js"
import type { Run, RunKind } from "../../contract/settings/run.js"
import type { Clock } from "../../core/clock.js"
import type { ProcessId } from "../../core/processes.js"
import type { TeamServices } from "../team/team-services.js"
import type { Answer } from "../turns/answers.js"
import type { TurnRef } from "../turns/engine.js"
import type { ReportedSpending } from "../usage/hosted-tokens.js"

/** Turns a prompt into an answer, or throws a `TurnError`. Soon after the signal, nothing of the turn may still run. */
export interface Driver<By extends RunKind = RunKind> {
  answer(turn: HostedTurn<By>): Promise<Answer>
  close?(): Promise<void>
}

/** A turn that this hub has begun. */
export interface Claim<By extends RunKind = RunKind> extends Turn, TurnRef {
  name: string
  run: Run<By>
  /** The hash of `run`. */
  entry: string
  /** The same for every try at this mail. */
  job: string
  main: Message
  /** What the driver saved in an earlier turn. */
  memo: unknown
}

export interface HostedTurn<By extends RunKind = RunKind>
  extends Claim<By>,
    Pick<TeamServices, "root" | "dir" | "read"> {
  /** Aborts with a `TurnError`. */
  signal: AbortSignal
  clock: Clock
  /** Speaks as the member. */
  caller: Caller
  /** Fails once this hub no longer has the turn. */
  change: TeamServices["change"]
  saveMemo(memo: unknown): Promise<void>
  /** Lets the next hub end the program, should this hub be killed. */
  recordProgram(program: ProcessId | null): Promise<void>
  /** `tokens` go against the budget, and may be an estimate. Returns whether the budget has any left. */
  spend(tokens: number, reported: ReportedSpending): Promise<boolean>
  /** Whether ending the turn with no text would leave a request waiting in vain. */
  isAnswerDue(): Promise<boolean>
  /** Stops the turn's timeout while `work` runs. */
  untimed<Result>(work: () => Promise<Result>): Promise<Result>
}

export type AcpTurn = HostedTurn<"acp">
