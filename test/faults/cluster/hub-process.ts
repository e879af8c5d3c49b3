import { type ChildProcess, spawn } from "node:child_process"
import { once } from "node:events"
import { type AddressInfo, createServer } from "node:net"
import { setTimeout as delay } from "node:timers/promises"
import { finishesWithin, pollUntil } from "../waiting.js"

const TIMEOUT = 120_000

export interface Command {
  argv: string[]
  cwd: string
  env: Record<string, string>
}

/** Picks a port below the ephemeral range, so that no outgoing connection takes it while its hub is down. */
export async function freePort(): Promise<number> {
  for (;;) {
    const server = createServer().listen(20_000 + Math.floor(Math.random() * 10_000), "127.0.0.1")
    if (!(await once(server, "listening").catch(() => null))) continue
    const { port } = server.address() as AddressInfo
    await once(server.close(), "close")
    return port
  }
}

/** A supervised `earshot serve` process. */
export class HubProcess {
  private child: ChildProcess
  private exited: Promise<unknown> = Promise.resolve()
  private shouldRun = false
  private isDestroyed = false
  private recentOutput = ""

  constructor(
    readonly port: number,
    private readonly command: Command,
    private readonly onIncident: (what: string) => void,
  ) {}

  get url(): string {
    return `http://127.0.0.1:${this.port}`
  }

  get pid(): number {
    return this.child.pid
  }

  /** Retries as a supervisor would, since a hub can't start on a full disk or without its database. */
  async start(): Promise<void> {
    const giveUpAt = Date.now() + TIMEOUT
    while (!this.isDestroyed && !(await this.tryToStart())) {
      if (Date.now() > giveUpAt) throw new Error(`A hub would not start: ${this.recentOutput}`)
      await delay(200)
    }
  }

  signal(name: NodeJS.Signals): void {
    this.child.kill(name)
  }

  async stop(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    this.shouldRun = false
    this.signal(signal)
    if (await finishesWithin(this.exited, TIMEOUT)) return
    this.onIncident(`a hub did not end at ${signal}`)
    await this.stop("SIGKILL")
  }

  destroy(): void {
    this.isDestroyed = true
    this.shouldRun = false
    this.child?.kill("SIGKILL")
  }

  private async tryToStart(): Promise<boolean> {
    const [program, ...args] = this.command.argv
    const { cwd, env } = this.command
    this.child = spawn(program, [...args, "--port", String(this.port)], { cwd, env })
    this.recentOutput = ""
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.on("data", (text) => {
        this.recentOutput = (this.recentOutput + text).slice(-2000)
      })
    }
    let isGone = false
    this.exited = once(this.child, "close").then(([status, signal]) => {
      isGone = true
      if (!this.shouldRun) return
      this.shouldRun = false
      this.onIncident(`a hub ended by itself (${signal ?? status}): ${this.recentOutput}`)
      this.start().catch((cause) => this.onIncident(cause.message))
    })
    // The hub prints its URL once it is serving.
    if (!(await pollUntil(() => isGone || this.recentOutput.includes(this.url), TIMEOUT, 20)))
      throw new Error(`A hub neither serves nor ends: ${this.recentOutput}`)
    this.shouldRun = !isGone && !this.isDestroyed
    return !isGone
  }
}
