import { messageWithdrawn } from "../../contract/events/mail.js"
import { routeConsulting, routeDecided } from "../../contract/events/routing.js"
import { settingsChanged, teamResumed, trustChanged } from "../../contract/events/team.js"
import type { RouterModel } from "../../contract/settings/routing.js"
import type { Environment } from "../../core/environment.js"
import { quoted } from "../../core/text.js"
import { sendNotice } from "../mail/notices.js"
import type { Commit } from "../store/store.js"
import type { WriteContext } from "../team/context.js"
import { modelEntry } from "../team/guarded-entries.js"
import type { TeamServices } from "../team/team-services.js"
import { isTrusted } from "../team/trust.js"
import { buildPrompt, type ModelPrompt, parseChoice } from "./model-prompt.js"
import { decideNow } from "./negotiation.js"
import { findOngoing } from "./routings.js"

export interface ModelRouterOptions extends Pick<TeamServices, "log" | "read" | "change"> {
  env: Environment
}

const MAY_MEND = [settingsChanged.name, trustChanged.name, teamResumed.name]

type ModelOutcome = { text: string } | { error: string; isGone?: boolean }

/**
 * Asks the configured language model who should answer a post, outside any transaction. The routing's timer is the
 * timeout, so the post is still decided if this hub dies during the call.
 */
export class ModelRouter {
  private readonly inFlight = new Map<number, { controller: AbortController; done: Promise<void> }>()
  private isStopped = false
  /** Set once the server has said that it has no such model. Posts don't wait for it again until something changes. */
  private gone: ModelOutcome | null = null

  constructor(private readonly options: ModelRouterOptions) {}

  onCommit({ events }: Commit): void {
    for (const { type, message } of events) {
      if (MAY_MEND.includes(type)) this.gone = null
      if (message === null) continue
      if (type === routeDecided.name || type === messageWithdrawn.name) this.inFlight.get(message)?.controller.abort()
      if (type !== routeConsulting.name || this.isStopped) continue
      const controller = new AbortController()
      const done = this.consult(message, controller.signal)
        .catch((err: unknown) => this.options.log.error({ err }, "the router's model could not be consulted"))
        .finally(() => this.inFlight.delete(message))
      this.inFlight.set(message, { controller, done })
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true
    for (const { controller } of this.inFlight.values()) controller.abort()
    await Promise.all([...this.inFlight.values()].map(({ done }) => done))
  }

  private async consult(message: number, signal: AbortSignal): Promise<void> {
    const request = await this.options.read(async (context) => {
      const [routing, { model }] = [await findOngoing(context.tx, message), context.settings.router]
      // The settings may have changed since the post was sent.
      if (routing?.phase !== "consulting" || !model || !(await isTrusted(context, modelEntry(model)))) return null
      return { model, prompt: await buildPrompt(context, routing) }
    })
    if (!request) return
    const outcome = this.gone ?? (await this.ask(request.model, request.prompt, signal))
    if (signal.aborted) return
    if ("error" in outcome && outcome.isGone && !this.gone) {
      this.gone = outcome
      await this.options.change((context) => tellHumans(context, outcome.error))
    }

    await this.options.change(async (context) => {
      const routing = await findOngoing(context.tx, message)
      if (routing?.phase !== "consulting") return
      const choice = "text" in outcome ? parseChoice(outcome.text, context, routing) : outcome.error
      if (typeof choice === "string")
        await decideNow(context, routing, `the model failed (${choice}), so the local choice stands`)
      else await decideNow(context, routing, `the model ${quoted(request.model.name)} answered`, choice)
    })
  }

  private async ask(model: RouterModel, { system, prompt }: ModelPrompt, signal: AbortSignal): Promise<ModelOutcome> {
    const key = model.key === undefined ? undefined : this.options.env[model.key]?.trim()
    if (model.key !== undefined && !key)
      return { error: `${model.key} was not set where the hub was started; set it, and run earshot stop` }
    const { callModel, explainFailure, refusalIn } = await import("./model-call.js")
    try {
      const messages = [{ role: "user", content: prompt } as const]
      const result = await callModel(model, key, { system, messages, isQuick: true, signal })
      if (refusalIn(result) !== null) return { error: "it refused to answer" }
      if (result.finishReason === "length") return { error: "it reached its limit of tokens before it had answered" }
      return { text: result.text }
    } catch (cause) {
      const { why, isGone } = explainFailure(cause, model, "router.model.name")
      return { error: why, isGone }
    }
  }
}

/** Nobody reads a routing's reason unasked. */
async function tellHumans(context: WriteContext, why: string): Promise<void> {
  const text = `The router goes without its model, since ${why}.`
  await sendNotice(context, { to: context.roster.humans, kind: "flag", text })
}
