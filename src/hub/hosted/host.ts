import type { Run } from "../../contract/settings/run.js"
import { CoalescingWorker } from "../../core/coalescing-worker.js"
import { isHosted } from "../team/hosting.js"
import type { TeamServices } from "../team/team-services.js"
import { abandoned, claimTurn, failTurn, whyUnwanted } from "../turns/engine.js"
import { endLeftovers, hasEndedHere } from "./processes.js"
import { RunningTurn } from "./running-turn.js"
import { type Claim, type Driver, TurnError } from "./driver.js"

/** Each is loaded, with its libraries, when a member first needs it. */
const DRIVERS: Record<Run["by"], () => Promise<Driver>> = {
  model: async () => (await import("./drivers/model.js")).modelDriver,
  command: async () => (await import("./drivers/command.js")).commandDriver,
  acp: async () => new (await import("./drivers/acp.js")).AcpDriver(),
  a2a: async () => (await import("./drivers/a2a.js")).a2aDriver,
}

/** This hub's side of one hosted member: it claims a turn when there is one to have, and keeps the driver. */
export class Host {
  private readonly lookout: CoalescingWorker
  private current: { turn: RunningTurn; done: Promise<void> } | null = null
  private driver: { entry: string; loaded: Driver } | null = null
  private isStopped = false

  constructor(
    private readonly inside: TeamServices,
    private readonly member: number,
  ) {
    this.lookout = new CoalescingWorker(inside, () => (this.current ? this.check(this.current.turn) : this.look()))
  }

  hint(): void {
    this.lookout.trigger()
  }

  async stop(): Promise<void> {
    this.isStopped = true
    this.current?.turn.end(stopping())
    await this.lookout.stop()
    await this.current?.done
    await this.closeDriver()
  }

  private async check(turn: RunningTurn): Promise<void> {
    const why = await this.inside.read((context) => whyUnwanted(context, turn.claim))
    if (why) turn.end(new TurnError("unwanted", why))
  }

  private async look(): Promise<void> {
    const { inside } = this
    const member = await inside.read(async ({ roster }) => roster.get(this.member))
    const mayRun = isHosted(member) && member.hosting.isTrusted
    if (!mayRun || member.hosting.entry !== this.driver?.entry) await this.closeDriver()
    const left = member.hosting?.turn
    // Where a hub is seen to have died, nobody need wait for its lease.
    if (left && hasEndedHere(left.hub)) {
      if (left.program) await endLeftovers(left.program)
      await inside.change((change) => failTurn(change, { id: left.id, member: member.id }, abandoned()))
    }

    const claim = this.isStopped ? null : await inside.change((change) => claimTurn(change, this.member, inside))
    if (!claim) return
    const turn = new RunningTurn(inside, claim)
    if (this.isStopped) turn.end(stopping())
    const done = turn
      .run(() => this.driverFor(claim))
      // Its lease will end, and then its mail goes back.
      .catch((err: unknown) => inside.log.error({ err }, "the end of a turn could not be recorded"))
      .finally(() => {
        this.current = null
        this.hint()
      })
    this.current = { turn, done }
  }

  private async driverFor({ entry, run }: Claim): Promise<Driver> {
    if (this.driver?.entry !== entry) await this.closeDriver()
    this.driver ??= { entry, loaded: await DRIVERS[run.by]() }
    return this.driver.loaded
  }

  private async closeDriver(): Promise<void> {
    const { driver } = this
    this.driver = null
    await driver?.loaded.close?.()
  }
}

function stopping(): TurnError {
  return new TurnError("stopping", "the hub stopped")
}
