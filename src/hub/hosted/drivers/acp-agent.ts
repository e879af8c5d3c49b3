import { Readable, Writable } from "node:stream"
import { setTimeout as delay } from "node:timers/promises"
import {
  type ClientConnection,
  client,
  type InitializeResponse,
  type NewSessionRequest,
  type NewSessionResponse,
  ndJsonStream,
  type PromptResponse,
  RequestError,
  type RequestPermissionOutcome,
  type RequestPermissionRequest,
} from "@agentclientprotocol/sdk"
import { SECOND } from "../../../core/duration.js"
import { errorMessage } from "../../../core/errors.js"
import { thisRelease } from "../../../core/package.js"
import { type Quirks, quirksOf } from "../../../shared/clients/adapters/acp-quirks.js"
import type { Answer } from "../../turns/answers.js"
import { TurnError } from "../../turns/turn-error.js"
import type { AcpTurn } from "../driver.js"
import { type Program, startProgram, workingDirectory } from "../processes.js"
import { environmentFor } from "../secrets.js"
import { errorForAnswer } from "./acp-errors.js"
import { decidePermission } from "./acp-permission.js"
import { Reply } from "./acp-reply.js"
import { canResume, type Session, SessionOpener } from "./acp-session.js"
import { Spending } from "./acp-spending.js"
import { ToolBridge } from "./acp-tools.js"

const PROTOCOL = 1
const TEST_PROMPT = "earshot is checking that your model works. Use no tool, and answer only: OK"

/** One running coding agent, and the conversation with it. */
export class AcpAgent {
  private readonly connection: ClientConnection
  private hello: InitializeResponse | null = null
  private session: string | null = null
  private turn: AcpTurn | null = null
  private reply: Reply | null = null
  private spending = new Spending()
  private introduction = ""
  private hasEnded = false

  private constructor(
    private readonly program: Program,
    private readonly tools: ToolBridge,
  ) {
    const { stdin, stdout } = program.child
    this.connection = client({ name: "earshot" })
      // Loading a session replays its whole history, outside any prompt.
      .onNotification("session/update", ({ params }) => this.reply?.add(params.update))
      .onRequest("session/request_permission", async ({ params, signal }) => ({
        outcome: await this.decide(params, signal),
      }))
      .connect(ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>))
    void program.exited.then(() => this.connection.close())
  }

  static async start(turn: AcpTurn): Promise<AcpAgent> {
    const tools = await ToolBridge.open()
    try {
      return new AcpAgent(await startProgram(turn, environmentFor(turn)), tools)
    } catch (cause) {
      await tools.close()
      throw cause
    }
  }

  get isAlive(): boolean {
    return !this.hasEnded && !this.connection.signal.aborted
  }

  get canResume(): boolean {
    return this.hello !== null && canResume(this.hello)
  }

  /** An agent has started earshot's server by the end of its first prompt, if it ever does. */
  get hasTools(): boolean {
    return this.tools.isReached
  }

  get quirks(): Quirks {
    return quirksOf(this.hello?.agentInfo?.name)
  }

  /** True the first time, and whenever the introduction has changed. */
  needsIntroduction(introduction: string): boolean {
    const isNew = introduction !== this.introduction
    this.introduction = introduction
    return isNew
  }

  /** A turn that is ended from outside ends the agent too, since nothing else is sure to stop what it has started. */
  async runTurn(turn: AcpTurn, work: () => Promise<Answer>): Promise<Answer> {
    const end = () => void this.end()
    this.turn = turn
    this.spending = new Spending()
    this.tools.serve(turn)
    turn.signal.addEventListener("abort", end)
    try {
      await turn.recordProgram(this.program.id)
      turn.signal.throwIfAborted()
      return await work()
    } catch (cause) {
      const error = cause instanceof TurnError ? cause : await this.toTurnError(cause)
      // Only a new process may find what this one lacked, such as a sign-in.
      const isMailAtFault = error === cause && error.kind === "mail"
      if (!isMailAtFault && (this.canResume || this.session === null)) await this.end()
      throw error
    } finally {
      turn.signal.removeEventListener("abort", end)
      this.tools.serve(null)
      this.turn = null
      // An answer is not given up because its cost could not be stored.
      await this.spending.record(turn).catch(() => {})
    }
  }

  async openSession(turn: AcpTurn, earlier: string | undefined): Promise<Session> {
    if (this.session !== null) return { id: this.session }
    this.hello ??= await this.initialize()
    const session = await new SessionOpener(this.connection.agent, this.hello, turn, this.placeFor(turn)).open(earlier)
    this.session = session.id
    return session
  }

  dropSession(): void {
    this.session = null
    this.introduction = ""
  }

  async prompt(turn: AcpTurn, text: string): Promise<Answer> {
    const { reply, stopReason } = await this.exchange(turn, this.session ?? "", text)
    const { context } = reply
    if (context) await turn.caller.call("report", { context: Math.min(1, context.used / context.size) }).catch(() => {})
    if (stopReason === "refusal")
      return { text: reply.text.trim() || "(Its model declined to do this.)", isRefusal: true }
    if (stopReason === "end_turn") return { text: reply.text.trim() }
    throw new TurnError("mail", `its agent stopped short (${stopReason})`)
  }

  /** Whether a harmless prompt succeeds, in a session of its own. */
  async passesTest(turn: AcpTurn): Promise<boolean> {
    try {
      const { sessionId } = await this.connection.agent.request<NewSessionResponse>("session/new", this.placeFor(turn))
      return (await this.exchange(turn, sessionId, TEST_PROMPT)).stopReason === "end_turn"
    } catch {
      return false
    }
  }

  async end(): Promise<void> {
    this.hasEnded = true
    await this.program.end()
    this.connection.close()
    await this.tools.close()
  }

  private async initialize(): Promise<InitializeResponse> {
    const hello = await this.connection.agent.request<InitializeResponse>("initialize", {
      protocolVersion: PROTOCOL,
      clientCapabilities: {},
      clientInfo: { name: "earshot", version: thisRelease().version },
    })
    if (hello.protocolVersion === PROTOCOL) return hello
    throw new TurnError("set_up", `its agent speaks version ${Number(hello.protocolVersion)} of ACP, not ${PROTOCOL}`)
  }

  private placeFor(turn: AcpTurn): NewSessionRequest {
    return { cwd: workingDirectory(turn), mcpServers: [this.tools.server] }
  }

  /** Sends a prompt, and counts what it has cost, however it ends. */
  private async exchange(turn: AcpTurn, sessionId: string, text: string) {
    // The agent's records have the machine's time, whatever the hub's clock says.
    const [reply, began] = [new Reply(), Date.now()]
    let result: (PromptResponse & { usage?: unknown }) | undefined
    this.reply = reply
    try {
      const prompt = [{ type: "text" as const, text }]
      result = await this.connection.agent.request<PromptResponse>("session/prompt", { sessionId, prompt })
      return { reply, stopReason: result.stopReason }
    } finally {
      // The handlers of the agent's last notifications may not have run yet.
      await new Promise(setImmediate)
      this.reply = null
      const recorded = await this.quirks.readRequests?.(environmentFor(turn), sessionId, began - 1).catch(() => [])
      const requests = recorded?.filter(({ at }) => at >= began) ?? []
      if (requests.length > 0) this.spending.addRequests(requests)
      else this.spending.addReported(result?.usage, reply)
    }
  }

  private async decide(
    { toolCall, options }: RequestPermissionRequest,
    signal: AbortSignal,
  ): Promise<RequestPermissionOutcome> {
    if (!this.turn) return { outcome: "cancelled" }
    const known = this.reply?.calls.get(toolCall.toolCallId)
    const call = { ...known?.latest, ...toolCall }
    return decidePermission(this.turn, call, this.quirks.toolOf(call, known?.first), options, signal)
  }

  private async toTurnError(cause: unknown): Promise<TurnError> {
    if (cause instanceof RequestError && this.isAlive) return errorForAnswer(cause)
    const ending = await Promise.race([this.program.exited, delay(SECOND, undefined, { ref: false })])
    const detail = this.program.stderr() || errorMessage(cause)
    const what = ending === undefined ? "broke off the conversation" : (ending ?? "exited")
    return this.session === null
      ? new TurnError("set_up", `its agent ${what} before it had opened an ACP session`, { detail })
      : new TurnError("mail", `its agent ${what}`, { detail })
  }
}
