import { Readable, Writable } from "node:stream"
import { setTimeout as delay } from "node:timers/promises"
import {
  type AgentCapabilities,
  type ClientConnection,
  client,
  type InitializeResponse,
  type LoadSessionResponse,
  type NewSessionResponse,
  ndJsonStream,
  type PromptResponse,
  RequestError,
  type SessionUpdate,
  type ToolCallUpdate,
} from "@agentclientprotocol/sdk"
import { SECOND } from "../../../core/duration.js"
import { errorMessage } from "../../../core/errors.js"
import { isRecord } from "../../../core/json.js"
import { thisRelease } from "../../../core/package.js"
import { listed, quoted } from "../../../core/text.js"
import type { Answer } from "../../turns/answers.js"
import { TurnError } from "../../turns/turn-error.js"
import { spendingOfAcp } from "../../usage/hosted-tokens.js"
import type { AcpTurn } from "../driver.js"
import { type Program, startProgram, workingDirectory } from "../processes.js"
import { environmentFor } from "../secrets.js"
import { decidePermission } from "./acp-permission.js"
import { ToolBridge } from "./acp-tools.js"

const PROTOCOL = 1
const SIGN_IN_NEEDED = -32000
/** Some agents start in a mode in which a model grants permissions. In these modes, they ask the client. */
const ASKING_MODES = ["default", "workspace-write"]

/** What the agent has said and done in answer to one prompt. */
interface Progress {
  /** The text since the agent's last tool call. What came before that is commentary. */
  text: string
  calls: Map<string, ToolCallUpdate>
  context: number | null
}

/** One running coding agent, and the conversation with it. */
export class AcpAgent {
  private readonly connection: ClientConnection
  private capabilities: AgentCapabilities = {}
  private session: string | null = null
  private turn: AcpTurn | null = null
  private progress: Progress | null = null
  private introduction = ""
  private hasEnded = false

  private constructor(
    private readonly program: Program,
    private readonly tools: ToolBridge,
  ) {
    const { stdin, stdout } = program.child
    this.connection = client({ name: "earshot" })
      .onNotification("session/update", ({ params }) => this.onUpdate(params.update))
      .onRequest("session/request_permission", async ({ params, signal }) => {
        const { toolCall, options } = params
        const call = { ...this.progress?.calls.get(toolCall.toolCallId), ...toolCall }
        return {
          outcome: this.turn ? await decidePermission(this.turn, call, options, signal) : { outcome: "cancelled" },
        }
      })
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
    return Boolean(this.capabilities.loadSession || this.capabilities.sessionCapabilities?.resume)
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
    this.tools.serve(turn)
    turn.signal.addEventListener("abort", end)
    try {
      await turn.recordProgram(this.program.id)
      turn.signal.throwIfAborted()
      return await work()
    } catch (cause) {
      const error = cause instanceof TurnError ? cause : await this.toTurnError(cause)
      // Only a new process may find what this one lacked, such as a sign-in.
      if (this.canResume || this.session === null) await this.end()
      throw error
    } finally {
      turn.signal.removeEventListener("abort", end)
      this.tools.serve(null)
      this.turn = null
      this.progress = null
    }
  }

  /** Resumes the earlier session if the agent can, and otherwise opens a new one. Returns its id. */
  async openSession(turn: AcpTurn, earlier: string | undefined): Promise<string> {
    if (this.session !== null) return this.session
    const { agent } = this.connection
    const clientInfo = { name: "earshot", version: thisRelease().version }
    const hello = await agent.request<InitializeResponse>("initialize", {
      protocolVersion: PROTOCOL,
      clientCapabilities: {},
      clientInfo,
    })
    if (hello.protocolVersion !== PROTOCOL)
      throw new TurnError("set_up", `its agent speaks version ${Number(hello.protocolVersion)} of ACP, not ${PROTOCOL}`)
    this.capabilities = hello.agentCapabilities ?? {}

    const place = { cwd: workingDirectory(turn), mcpServers: [this.tools.server] }
    const resume = async (sessionId: string): Promise<NewSessionResponse> => {
      const method = this.capabilities.sessionCapabilities?.resume ? "session/resume" : "session/load"
      return { ...(await agent.request<LoadSessionResponse>(method, { ...place, sessionId })), sessionId }
    }
    const resumed = earlier !== undefined && this.canResume ? await resume(earlier).catch(() => null) : null
    const opened = resumed ?? (await agent.request<NewSessionResponse>("session/new", place))
    await this.setMode(turn, opened)
    this.session = opened.sessionId
    return this.session
  }

  async prompt(turn: AcpTurn, text: string): Promise<Answer> {
    const progress: Progress = { text: "", calls: new Map(), context: null }
    this.progress = progress
    const prompt = [{ type: "text" as const, text }]
    const result = await this.connection.agent.request<PromptResponse>("session/prompt", {
      sessionId: this.session ?? "",
      prompt,
    })
    // The handlers of the agent's last notifications may not have run yet.
    await new Promise(setImmediate)
    await turn.spend(tokensIn(result), spendingOfAcp((result as { usage?: unknown }).usage))
    if (progress.context !== null) await turn.caller.call("report", { context: progress.context }).catch(() => {})

    const { stopReason } = result
    if (stopReason === "refusal")
      return { text: progress.text.trim() || "(Its model declined to do this.)", isRefusal: true }
    if (stopReason === "end_turn") return { text: progress.text.trim() }
    throw new TurnError("mail", `its agent stopped short (${stopReason})`)
  }

  async end(): Promise<void> {
    this.hasEnded = true
    await this.program.end()
    this.connection.close()
    await this.tools.close()
  }

  private async setMode({ run }: AcpTurn, { sessionId, modes, configOptions }: NewSessionResponse): Promise<void> {
    const { agent } = this.connection
    // Newer agents offer their modes as an option, and not in a list of their own.
    const option = modes ? undefined : configOptions?.find(({ category }) => category === "mode")
    const choices =
      option?.type === "select" ? option.options.flatMap((one) => ("options" in one ? one.options : [one])) : []
    const offered = modes?.availableModes.map(({ id }) => id) ?? choices.map(({ value }) => value)
    const modeId = run.mode ?? ASKING_MODES.find((mode) => offered.includes(mode))
    if (modeId === undefined) return
    if (!offered.includes(modeId))
      throw new TurnError("set_up", `its agent has no mode ${quoted(modeId)}`, {
        detail: `It has ${listed(offered) || "none"}.`,
      })
    if (option) await agent.request("session/set_config_option", { sessionId, configId: option.id, value: modeId })
    else if (modeId !== modes?.currentModeId) await agent.request("session/set_mode", { sessionId, modeId })
  }

  private onUpdate(update: SessionUpdate): void {
    const { progress } = this
    // Loading a session replays its whole history, outside any prompt.
    if (!progress) return
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      progress.text += update.content.text
    if (update.sessionUpdate === "usage_update" && update.size > 0)
      progress.context = Math.min(1, update.used / update.size)
    if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") return
    if (!progress.calls.has(update.toolCallId)) progress.text = ""
    progress.calls.set(update.toolCallId, { ...progress.calls.get(update.toolCallId), ...update })
  }

  private async toTurnError(cause: unknown): Promise<TurnError> {
    if (cause instanceof RequestError && this.isAlive) {
      const detail = [cause.message, cause.data && JSON.stringify(cause.data)].filter(Boolean).join(" ")
      return cause.code === SIGN_IN_NEEDED
        ? new TurnError("set_up", "its agent isn't signed in, or lacks its key under env", { detail })
        : new TurnError("service", "its agent answered with an error", { detail })
    }
    const ending = await Promise.race([this.program.exited, delay(SECOND, undefined, { ref: false })])
    const detail = this.program.stderr() || errorMessage(cause)
    const what = ending === undefined ? "broke off the conversation" : (ending ?? "exited")
    return this.session === null
      ? new TurnError("set_up", `its agent ${what} before it had opened an ACP session`, { detail })
      : new TurnError("mail", `its agent ${what}`, { detail })
  }
}

/** `usage` is not part of the protocol yet, but agents send it. */
function tokensIn(result: object): number {
  const { usage } = result as { usage?: unknown }
  if (!isRecord(usage)) return 0
  const count = Number(usage.totalTokens ?? Number(usage.inputTokens) + Number(usage.outputTokens))
  return Number.isSafeInteger(count) && count > 0 ? count : 0
}
