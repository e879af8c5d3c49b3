import { messageWithdrawn } from "../../contract/events/mail.js"
import { routeConsulting, routeDecided } from "../../contract/events/routing.js"
import type { RouterModel } from "../../contract/settings/routing.js"
import type { Environment } from "../../core/environment.js"
import type { Log } from "../../core/log.js"
import { quoted } from "../../core/text.js"
import type { Commit } from "../store/store.js"
import type { Context, WriteContext } from "../team/context.js"
import { modelEntry } from "../team/guarded-entries.js"
import { isTrusted } from "../team/trust.js"
import type { ModelQuestion } from "./model-prompt.js"
import { choiceIn, questionFor } from "./model-prompt.js"
import { decideNow } from "./negotiation.js"
import { findRouting, ongoingRoutings } from "./routings.js"

export interface ModelRouterOptions {
  log: Log
  env: Environment
  read<Result>(work: (context: Context) => Promise<Result>): Promise<Result>
  change<Result>(work: (change: WriteContext) => Promise<Result>): Promise<Result>
}

/** Asks the router's model, outside any transaction. The post's timer is its time limit, and covers a hub that dies. */
export class ModelRouter {
  private readonly underWay = new Map<number, { hangUp: AbortController; done: Promise<void> }>()
  private isStopped = false

  constructor(private readonly parts: ModelRouterOptions) {}

  onCommit({ events }: Commit): void {
    for (const { type, message } of events) {
      if (message === null) continue
      if (type === routeDecided.name || type === messageWithdrawn.name) this.underWay.get(message)?.hangUp.abort()
      if (type !== routeConsulting.name || this.isStopped) continue
      const hangUp = new AbortController()
      const done = this.consult(message, hangUp.signal)
        .catch((err: unknown) => this.parts.log.error({ err }, "the router's model could not be consulted"))
        .finally(() => this.underWay.delete(message))
      this.underWay.set(message, { hangUp, done })
    }
  }

  async stop(): Promise<void> {
    this.isStopped = true
    for (const { hangUp } of this.underWay.values()) hangUp.abort()
    await Promise.all([...this.underWay.values()].map(({ done }) => done))
  }

  private async consult(message: number, signal: AbortSignal): Promise<void> {
    const asking = await this.parts.read(async (context) => {
      const [routing, { model }] = [await findRouting(context.tx, message), context.settings.router]
      // The settings may have changed since the post came.
      if (routing?.phase !== "consulting" || !model || !(await isTrusted(context, modelEntry(model)))) return null
      return { model, question: await questionFor(context, routing) }
    })
    if (!asking) return
    const outcome = await this.ask(asking.model, asking.question, signal)
    if (signal.aborted) return

    await this.parts.change(async (change) => {
      const routing = (await ongoingRoutings(change.tx)).get(message)
      if (routing?.phase !== "consulting") return
      const choice = "text" in outcome ? choiceIn(outcome.text, change, routing) : outcome.fault
      if (typeof choice === "string")
        await decideNow(change, routing, `the model failed (${choice}), so the local choice stands`)
      else await decideNow(change, routing, `the model ${quoted(asking.model.name)} answered`, choice)
    })
  }

  private async ask(
    model: RouterModel,
    question: ModelQuestion,
    signal: AbortSignal,
  ): Promise<{ text: string } | { fault: string }> {
    const key = model.key === undefined ? undefined : this.parts.env[model.key]?.trim()
    if (model.key !== undefined && !key)
      return { fault: `${model.key} was not set where the hub was started; set it, and run earshot stop` }
    try {
      return { text: await (await import("./model-call.js")).callModel(model, key, question, signal) }
    } catch (cause) {
      // Never the server's own words, which may repeat the key, and which every member of the room could read.
      const status = cause instanceof Error && "statusCode" in cause ? cause.statusCode : undefined
      return {
        fault:
          status === undefined
            ? "its address could not be reached"
            : status === 200
              ? "its address doesn't answer as that API does"
              : `its address answered with status ${status}`,
      }
    }
  }
}
