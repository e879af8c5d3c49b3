import { type ChildProcess, spawn } from "node:child_process"
import { once } from "node:events"
import { delimiter, join } from "node:path"
import { writeText } from "./files.js"
import type { JsonObject } from "./json.js"
import type { ModelServer } from "./model/model-server.js"
import { killAll, withDescendants } from "./processes.js"
import type { Sandbox } from "./sandbox.js"
import { waitFor } from "./wait.js"

const PINNED = join(import.meta.dirname, "..", "pinned-openclaw", "node_modules")
const NODE_24 = join(PINNED, `node-linux-${process.arch}`, "bin")
const COMMAND = [join(NODE_24, "node"), join(PINNED, "openclaw", "openclaw.mjs")]
/** Below the ports that the system hands out, so no other test in the namespace takes it while the gateway is down. */
const PORT = 18_799

/** The real OpenClaw in a sandbox's home, under its own Node, with a scripted model. */
export class OpenClaw {
  /** All that the gateway has printed. */
  log = ""
  private gateway: ChildProcess | undefined
  private readonly place: { cwd: string; env: Record<string, string> }

  private constructor(private readonly sandbox: Sandbox) {
    const PATH = [NODE_24, sandbox.env.PATH].join(delimiter)
    this.place = { cwd: sandbox.home, env: { ...sandbox.env, PATH, NO_COLOR: "1" } }
  }

  static setUp(sandbox: Sandbox, model: ModelServer): OpenClaw {
    const models = [{ id: "m", name: "m", contextWindow: 128_000, maxTokens: 4096 }]
    const settings = {
      gateway: { mode: "local", bind: "loopback", port: PORT, auth: { mode: "token", token: "for-tests" } },
      models: {
        catalogRefresh: { enabled: false },
        providers: { scripted: { baseUrl: `${model.url}/v1`, apiKey: "none", api: "openai-completions", models } },
      },
      agents: { defaults: { model: { primary: "scripted/m" }, skipBootstrap: true, heartbeat: { every: "0m" } } },
      plugins: { slots: { memory: "none" } },
      discovery: { mdns: { mode: "off" } },
      update: { checkOnStart: false },
      tools: { toolSearch: false },
      logging: { file: join(sandbox.root, "openclaw.log") },
    }
    writeText(join(sandbox.home, ".openclaw", "openclaw.json"), JSON.stringify(settings))
    return new OpenClaw(sandbox)
  }

  /** Runs the `openclaw` command to its end. */
  async run(...args: string[]): Promise<{ status: number | null; output: string }> {
    const { status, stdout, stderr } = await this.sandbox.run([...COMMAND, ...args], this.place)
    return { status, output: stdout + stderr }
  }

  async succeed(...args: string[]): Promise<string> {
    const { status, output } = await this.run(...args)
    if (status !== 0) throw new Error(`openclaw ${args.join(" ")} ended with status ${status}:\n${output}`)
    return output
  }

  /** Calls a method of the running gateway. */
  async call(method: string, params: JsonObject): Promise<JsonObject> {
    const output = await this.succeed(
      ...["gateway", "call", method, "--params", JSON.stringify(params), "--timeout", "60000", "--json"],
    )
    return JSON.parse(output.slice(output.indexOf("{"), output.lastIndexOf("}") + 1))
  }

  async start(): Promise<void> {
    const [program = "", ...args] = [...COMMAND, "gateway", "run"]
    const from = this.log.length
    this.gateway = spawn(program, args, { ...this.place, stdio: ["ignore", "pipe", "pipe"] })
    for (const stream of [this.gateway.stdout, this.gateway.stderr]) {
      stream?.setEncoding("utf8").on("data", (text) => {
        this.log += text
      })
    }
    await waitFor("the channel to listen", () => this.log.includes("listening as", from), {
      deadlineMs: 200_000,
      evidence: () => this.log,
    })
  }

  /** kill -9. */
  async kill(): Promise<void> {
    const { gateway } = this
    if (!gateway?.pid) return
    const closed = once(gateway, "close")
    const pids = [withDescendants(gateway.pid)]
    await killAll(() => pids.pop() ?? [])
    await closed
  }
}
