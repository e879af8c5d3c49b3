import type { Message } from "../../contract/message.js"
import type { Run } from "../../contract/settings/run.js"
import { CoalescingWorker } from "../../core/coalescing-worker.js"
import { uniqueKey } from "../../core/ids.js"
import { hasHubDied, killOrphan, thisHub } from "../system/processes.js"
import type { WriteContext } from "../team/context.js"
import { isHosted } from "../team/hosting.js"
import type { TeamServices } from "../team/team-services.js"
import { unsetVariables } from "../team/variables.js"
import { beginTurn, checkTurn, failTurn, processGone } from "../turns/engine.js"
import { TurnError } from "../turns/turn-error.js"
import type { Claim, Driver } from "./driver.js"
import { entryOf, syncHosting } from "./hosting.js"
import { RunningTurn } from "./running-turn.js"

/** Each driver is loaded, with its libraries, when a member first needs it. */
const DRIVERS: Record<Run["by"], () => Promise<Driver>> = {
  model: async () => (await import("./drivers/model.js")).modelDriver,
  command: async () => (await import("./drivers/command.js")).commandDriver,
  acp: async () => new (await import("./drivers/acp.js")).AcpDriver(),
  a2a: async () => (await import("./drivers/a2a.js")).a2aDriver,
}

const HUB_STOPPED = new TurnError("stopping", "the hub stopped")

/** This hub's side of one hosted member. It begins a turn whenever the engine has one, and keeps the driver. */
export class Host {
  readonly worker: CoalescingWorker
  private current: { turn: RunningTurn; done: Promise<void> } | null = null
  private driver: { entry: string; loaded: Driver } | null = null
  private isStopped = false

  constructor(
    private readonly services: TeamServices,
    private readonly member: number,
  ) {
    this.worker = new CoalescingWorker(services, () => (this.current ? this.check(this.current.turn) : this.next()))
  }

  async stop(): Promise<void> {
    this.isStopped = true
    this.current?.turn.abort(HUB_STOPPED)
    await this.worker.stop()
    await this.current?.done
    await this.closeDriver()
  }

  private async check(turn: RunningTurn): Promise<void> {
    const error = await this.services.read((context) => checkTurn(context, turn.claim))
    if (error) turn.abort(error)
  }

  private async next(): Promise<void> {
    const { services } = this
    const member = await services.read(async ({ roster }) => roster.get(this.member))
    const mayRun = isHosted(member) && member.hosting.isTrusted
    if (!mayRun || member.hosting.entry !== this.driver?.entry) await this.closeDriver()
    const { open } = member.turns
    // When the hub that had the turn is seen to have died, nobody need wait for its lease.
    if (open?.host && hasHubDied(open.host.hub)) {
      if (open.host.program) await killOrphan(open.host.program)
      await services.change((change) => failTurn(change, { member: member.id, id: open.id }, processGone(true)))
    }

    const claim = this.isStopped ? null : await services.change((change) => this.claim(change))
    if (!claim) return
    const turn = new RunningTurn(services, claim)
    if (this.isStopped) turn.abort(HUB_STOPPED)
    const done = turn
      .run(() => this.loadDriver(claim))
      // The turn's lease will end, and then its mail goes back.
      .catch((err: unknown) => services.log.error({ err }, "the end of a turn could not be recorded"))
      .finally(() => {
        this.current = null
        this.worker.trigger()
      })
    this.current = { turn, done }
  }

  private async claim(change: WriteContext): Promise<Claim | null> {
    await syncHosting(change, this.member, this.services.hubId())
    const member = change.roster.get(this.member)
    if (!isHosted(member)) return null
    const { entry, memo, unset } = member.hosting
    // Another hub has a variable that this one lacks, so the turn is left to that hub.
    if (unset.length === 0 && unsetVariables(entryOf(change, member)?.variables).length > 0) return null
    const ref = { member: member.id, id: uniqueKey() }
    const turn = await beginTurn(change, ref, { entry, hub: thisHub(), program: null })
    if (!turn) return null
    const main = turn.mail.find(({ id }) => id === turn.mainId) as Message
    const job = change.roster.get(member.id).turns.job?.id ?? main.id
    return { ...turn, ...ref, name: member.name, run: member.declared.run, entry, job, main, memo }
  }

  private async loadDriver({ entry, run }: Claim): Promise<Driver> {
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
