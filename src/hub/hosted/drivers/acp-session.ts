import {
  type ClientConnection,
  type InitializeResponse,
  type LoadSessionResponse,
  type NewSessionRequest,
  type NewSessionResponse,
  RequestError,
} from "@agentclientprotocol/sdk"
import { listed, quoted } from "../../../core/text.js"
import { quirksOf } from "../../../shared/clients/adapters/acp-quirks.js"
import { TurnError } from "../../turns/turn-error.js"
import type { AcpTurn } from "../driver.js"
import { environmentFor } from "../secrets.js"
import { detailOf, needsSignIn } from "./acp-errors.js"

/** Some agents start in a mode in which a model grants permissions. In these modes, they ask the client. */
const ASKING_MODES = ["default", "workspace-write"]

export interface Session {
  id: string
  /** The agent's words, if it refused to load the earlier session. */
  whyNotLoaded?: string
}

/** Opens sessions with an agent that has answered `initialize`, and signs it in if it must and a key will do. */
export class SessionOpener {
  constructor(
    private readonly agent: ClientConnection["agent"],
    private readonly hello: InitializeResponse,
    private readonly turn: AcpTurn,
    private readonly place: NewSessionRequest,
  ) {}

  /** Resumes the earlier session if the agent can, and otherwise opens a new one. */
  async open(earlier?: string): Promise<Session> {
    if (earlier === undefined || !canResume(this.hello)) return this.enter(await this.create())
    let loaded = await this.load(earlier)
    if (!(loaded instanceof RequestError)) return this.enter(loaded)
    const created = await this.create()
    // Gemini CLI opens a session with just a key, but loads one only once that way of signing in has been chosen.
    if (needsSignIn(loaded)) loaded = await this.load(earlier)
    if (needsSignIn(loaded) && (await this.signIn().catch(() => false))) loaded = await this.load(earlier)
    if (!(loaded instanceof RequestError)) return this.enter(loaded)
    return { ...(await this.enter(created)), whyNotLoaded: detailOf(loaded) }
  }

  private create(): Promise<NewSessionResponse> {
    const request = () => this.agent.request<NewSessionResponse>("session/new", this.place)
    return request().catch(async (cause: unknown) => {
      const maySignIn = needsSignIn(cause) && !quirksOf(this.hello.agentInfo?.name).losesOtherSignIn
      if (maySignIn && (await this.signIn())) return request()
      throw cause
    })
  }

  private async load(sessionId: string): Promise<NewSessionResponse | RequestError> {
    const method = this.hello.agentCapabilities?.sessionCapabilities?.resume ? "session/resume" : "session/load"
    try {
      return { ...(await this.agent.request<LoadSessionResponse>(method, { ...this.place, sessionId })), sessionId }
    } catch (cause) {
      if (cause instanceof RequestError) return cause
      throw cause
    }
  }

  /** Any other method needs a person, and may open a browser. Agents mark the one that takes a key from `env`. */
  private async signIn(): Promise<boolean> {
    const method = this.hello.authMethods?.find(
      (one) => !("type" in one && one.type === "terminal") && one._meta?.["api-key"],
    )
    const hasKey = Object.entries(environmentFor(this.turn)).some(([name, value]) => name.endsWith("API_KEY") && value)
    if (!method || !hasKey) return false
    await this.agent.request("authenticate", { methodId: method.id }).catch((cause: unknown) => {
      if (!(cause instanceof RequestError)) throw cause
      throw new TurnError("set_up", "its agent couldn't sign in with the key under env", { detail: detailOf(cause) })
    })
    return true
  }

  /** Sets the session's mode. */
  private async enter({ sessionId, modes, configOptions }: NewSessionResponse): Promise<Session> {
    const { agent } = this
    // Newer agents offer their modes as an option, and not in a list of their own.
    const option = modes ? undefined : configOptions?.find(({ category }) => category === "mode")
    const choices =
      option?.type === "select" ? option.options.flatMap((one) => ("options" in one ? one.options : [one])) : []
    const offered = modes?.availableModes.map(({ id }) => id) ?? choices.map(({ value }) => value)
    const modeId = this.turn.run.mode ?? ASKING_MODES.find((mode) => offered.includes(mode))
    if (modeId === undefined) return { id: sessionId }
    if (!offered.includes(modeId))
      throw new TurnError("set_up", `its agent has no mode ${quoted(modeId)}`, {
        detail: `It has ${listed(offered) || "none"}.`,
      })
    if (option) await agent.request("session/set_config_option", { sessionId, configId: option.id, value: modeId })
    else if (modeId !== modes?.currentModeId) await agent.request("session/set_mode", { sessionId, modeId })
    return { id: sessionId }
  }
}

export function canResume({ agentCapabilities }: InitializeResponse): boolean {
  return Boolean(agentCapabilities?.loadSession || agentCapabilities?.sessionCapabilities?.resume)
}
