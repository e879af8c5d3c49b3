import { type Call, type Erase, isFromFault, type Send, type TaskCall } from "../history.js"
import { rest } from "../waiting.js"
import type { Connection, Letter, Team } from "./connection.js"

/** The member whose words are erased again and again. It sends nothing on the side. */
export const LEAVER = "leaver"
export const PLANNER = "a0"
export const WORKERS = ["a1", "a2", "a3"]

const AFTER_FAULT = 100

let keys = 0

/** Ends a scenario whose next step makes no sense after a refusal. The checker reports the refusal itself. */
export class Refused extends Error {}

export function accepted<Made extends Call>(call: Made): Made {
  if (call.error) throw new Refused(call.error.message)
  return call
}

/**
 * The members who play scenarios, each on a connection of its own. A step depends on the one before, so a call that a
 * fault has spoiled is repeated with its key until the hub has accepted or refused it.
 */
export class Crew {
  private constructor(
    readonly team: Team,
    private readonly connections: Map<string, Connection>,
    private readonly stop: AbortSignal,
  ) {}

  static async connect(team: Team, stop: AbortSignal): Promise<Crew> {
    const connections = new Map<string, Connection>()
    for (const name of ["human", LEAVER, PLANNER, ...WORKERS]) connections.set(name, await team.connect(name))
    return new Crew(team, connections, stop)
  }

  as(member: string): Connection {
    return this.connections.get(member)
  }

  task(member: string, verb: TaskCall["verb"], input: TaskCall["input"], key = newKey()): Promise<TaskCall> {
    return this.insist(() => this.as(member).task(verb, input, key))
  }

  async send(member: string, letter: Omit<Letter, "kind"> & { kind?: string }): Promise<Send> {
    const keyed = { kind: "message", key: newKey(), ...letter }
    return accepted(await this.insist(() => this.as(member).send(keyed)))
  }

  async erase(named: Erase["named"]): Promise<Erase> {
    const key = newKey()
    return accepted(await this.insist(() => this.as("human").erase(named, key)))
  }

  async insist<Made extends Call>(call: () => Promise<Made>): Promise<Made> {
    for (;;) {
      const made = await call()
      if (!isFromFault(made) || this.stop.aborted) return made
      await rest(AFTER_FAULT, this.stop)
    }
  }
}

function newKey(): string {
  return `step ${keys++}`
}
