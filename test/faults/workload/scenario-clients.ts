import { type Call, type Erase, failedByFault, type Send, type TaskCall } from "../history.js"
import { sleep } from "../waiting.js"
import type { Envelope, RecordingClient, TeamClients } from "./recording-client.js"

/** The member whose words are erased repeatedly. It sends nothing outside the scenarios. */
export const LEAVER = "leaver"
export const PLANNER = "a0"
export const WORKERS = ["a1", "a2", "a3"]

const RETRY_DELAY = 100

let keys = 0

/** Ends a scenario that can't continue after a refusal. The checker reports the refusal itself. */
export class Refused extends Error {}

export function requireAccepted<Recorded extends Call>(call: Recorded): Recorded {
  if (call.error) throw new Refused(call.error.message)
  return call
}

/**
 * A connection for each member that takes part in scenarios. Each step depends on the previous one, so a call that
 * fails by a fault is retried with the same key until the hub accepts or refuses it.
 */
export class ScenarioClients {
  private constructor(
    readonly team: TeamClients,
    private readonly connections: Map<string, RecordingClient>,
    private readonly stop: AbortSignal,
  ) {}

  static async connect(
    team: TeamClients,
    stop: AbortSignal,
    members = ["human", LEAVER, PLANNER, ...WORKERS],
  ): Promise<ScenarioClients> {
    const connections = new Map<string, RecordingClient>()
    for (const name of members) connections.set(name, await team.connect(name))
    return new ScenarioClients(team, connections, stop)
  }

  as(member: string): RecordingClient {
    return this.connections.get(member)
  }

  task(member: string, verb: TaskCall["verb"], input: TaskCall["input"], key = newKey()): Promise<TaskCall> {
    return this.retryThroughFaults(() => this.as(member).task(verb, input, key))
  }

  async send(member: string, envelope: Omit<Envelope, "kind"> & { kind?: string }): Promise<Send> {
    const keyed = { kind: "message", key: newKey(), ...envelope }
    return requireAccepted(await this.retryThroughFaults(() => this.as(member).send(keyed)))
  }

  async erase(named: Erase["named"]): Promise<Erase> {
    const key = newKey()
    return requireAccepted(await this.retryThroughFaults(() => this.as("human").erase(named, key)))
  }

  async retryThroughFaults<Recorded extends Call>(call: () => Promise<Recorded>): Promise<Recorded> {
    for (;;) {
      const recorded = await call()
      if (!failedByFault(recorded) || this.stop.aborted) return recorded
      await sleep(RETRY_DELAY, this.stop)
    }
  }
}

function newKey(): string {
  return `step ${keys++}`
}
