import { type ChildProcess, spawn } from "node:child_process"
import { once } from "node:events"
import { type AddressInfo, createServer } from "node:net"
import { setTimeout as delay } from "node:timers/promises"
import { until, within } from "../waiting.js"

const PATIENCE = 120_000

export interface Launch {
  argv: string[]
  cwd: string
  env: Record<string, string>
}

/** Below the range from which the system gives out ports, so that no connection takes it while its hub is down. */
export async function freePort(): Promise<number> {
  for (;;) {
    const server = createServer().listen(20_000 + Math.floor(Math.random() * 10_000), "127.0.0.1")
    if (!(await once(server, "listening").catch(() => null))) continue
    const { port } = server.address() as AddressInfo
    await once(server.close(), "close")
    return port
  }
}

/** `earshot serve`, as a process of its own. */
export class Hub {
  private child: ChildProcess
  private exited: Promise<unknown> = Promise.resolve()
  private isMeantToRun = false
  private isDestroyed = false
  private lastWords = ""

  constructor(
    readonly port: number,
    private readonly launch: Launch,
    private readonly onIncident: (what: string) => void,
  ) {}

  get url(): string {
    return `http://127.0.0.1:${this.port}`
  }

  get pid(): number {
    return this.child.pid
  }

  /** Tries again, as a supervisor would, since a hub can't start on a full disk or without its database. */
  async start(): Promise<void> {
    const giveUpAt = Date.now() + PATIENCE
    while (!this.isDestroyed && !(await this.tryToStart())) {
      if (Date.now() > giveUpAt) throw new Error(`A hub would not start: ${this.lastWords}`)
      await delay(200)
    }
  }

  signal(name: NodeJS.Signals): void {
    this.child.kill(name)
  }

  async stop(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    this.isMeantToRun = false
    this.signal(signal)
    if (await within(this.exited, PATIENCE)) return
    this.onIncident(`a hub did not end at ${signal}`)
    await this.stop("SIGKILL")
  }

  destroy(): void {
    this.isDestroyed = true
    this.isMeantToRun = false
    this.child?.kill("SIGKILL")
  }

  private async tryToStart(): Promise<boolean> {
    const [program, ...args] = this.launch.argv
    const { cwd, env } = this.launch
    this.child = spawn(program, [...args, "--port", String(this.port)], { cwd, env })
    this.lastWords = ""
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.on("data", (text) => {
        this.lastWords = (this.lastWords + text).slice(-2000)
      })
    }
    let isGone = false
    this.exited = once(this.child, "close").then(([status, signal]) => {
      isGone = true
      if (!this.isMeantToRun) return
      this.isMeantToRun = false
      this.onIncident(`a hub ended by itself (${signal ?? status}): ${this.lastWords}`)
      this.start().catch((cause) => this.onIncident(cause.message))
    })
    // It prints its address once it serves.
    if (!(await until(() => isGone || this.lastWords.includes(this.url), PATIENCE, 20)))
      throw new Error(`A hub neither serves nor ends: ${this.lastWords}`)
    this.isMeantToRun = !isGone && !this.isDestroyed
    return !isGone
  }
}
