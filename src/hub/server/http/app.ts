import type { ServerResponse } from "node:http"
import { type Context, Hono } from "hono"
import { isPublic, isReadOnly } from "../../../contract/operation.js"
import { type OperationName, operations } from "../../../contract/operations.js"
import { WARNING_HEADER } from "../../../contract/transport.js"
import { EarshotError } from "../../../core/errors.js"
import { isRecord } from "../../../core/json.js"
import { thisRelease } from "../../../core/package.js"
import { oneLine } from "../../../core/text.js"
import { type CallOrigin, createCaller, type Gateways } from "../../team/gateway.js"
import type { PhoneAccess } from "../../team/phone-access.js"
import { answerFailure, answerReadiness } from "./answers.js"
import { readBody } from "./body.js"
import { runCalls } from "./calls.js"
import { streamEvents } from "./event-stream.js"
import { streamExport } from "./export.js"
import { calledUrl, credentialsOf, requireSameOrigin } from "./guards.js"
import { pageRoutes, servePageAsNotFound, wantsPage } from "./page.js"

/** The process that serves the app. */
export interface HubProcess {
  /** The address that it listens on. */
  host: string
  url: string
  dir: string | null
  /** The secret of the machine's own user, which clients read from the state folder. */
  localToken: string
  phone?: PhoneAccess
  stop(): void
  metrics(): Promise<Response>
}

type Env = { Bindings: { outgoing?: ServerResponse } }

/** Every route of the hub: one for each public operation, the few that are not operations, and the page's. */
export function httpApp(teams: Gateways, hub: HubProcess): Hono<Env> {
  const app = new Hono<Env>()

  /** Finds the team of a request's token. The token itself is checked by the first call that is made with it. */
  const resolve = async (c: Context) => {
    const credentials = credentialsOf(c, hub.localToken)
    const hubUrl = credentials.token === null ? hub.url : calledUrl(c.req.raw).origin
    const origin: CallOrigin = { ...credentials, hubUrl, signal: c.req.raw.signal }
    const gateway = await teams.gatewayFor(credentials.token)
    const body = async () => (c.req.method === "POST" ? readBody(c, gateway, origin) : undefined)
    const answer = (result: unknown) => {
      const problem = origin.token === null && gateway.settingsProblem
      if (problem) c.header(WARNING_HEADER, encodeURIComponent(problem.toWellFormed()))
      return c.json(result as object)
    }
    return { origin, gateway, caller: createCaller(gateway, origin), body, answer }
  }

  app.use(requireSameOrigin(hub.host))
  app.get("/healthz", (c) => c.json({ ok: true }))
  app.get("/readyz", (c) => answerReadiness(c, teams))
  app.get("/metrics", () => hub.metrics())
  app.get("/openapi.json", async (c) => c.json((await import("./openapi.js")).openApiDocument()))

  for (const [name, operation] of Object.entries(operations)) {
    if (!isPublic(operation)) continue
    const [method = "", path = ""] = operation.route.split(" ")
    app.on(method, path, async (c) => {
      const { gateway, origin, body, answer } = await resolve(c)
      const given = isReadOnly(operation) ? c.req.query() : await body()
      const input = isRecord(given) && !(given instanceof EarshotError) ? { ...given, ...c.req.param() } : given
      return answer(await gateway.call(name as OperationName, input, origin))
    })
  }

  app.post("/v1/calls", async (c) => {
    const { gateway, origin, body, answer } = await resolve(c)
    return answer(await runCalls(gateway, await body(), origin))
  })

  app.get("/v1/events", async (c) => streamEvents(c, (await resolve(c)).caller))
  app.get("/v1/export", async (c) => streamExport(c, await resolve(c)))

  app.get("/v1/info", async (c) => {
    const { origin, caller, answer } = await resolve(c)
    const { human } = await caller.call("me", {})
    const dir = origin.token === null || (human && !teams.isShared) ? hub.dir : null
    const phone = (dir !== null && hub.phone?.current) || undefined
    return answer({ pid: process.pid, url: origin.hubUrl, dir, version: thisRelease().version, phone })
  })

  app.post("/v1/stop", async (c) => {
    const { origin, caller } = await resolve(c)
    // The local user is not looked up, and so can stop even a hub whose database is unreadable.
    if (origin.token !== null) {
      const { human } = await caller.call("me", {})
      if (teams.isShared)
        throw new EarshotError("forbidden", "no token may stop a hub that serves other teams too.", "Send it SIGTERM.")
      if (!human) throw new EarshotError("forbidden", "an agent's token may not stop the hub.", "Ask the human.")
    }
    hub.stop()
    return c.json({ stopped: true })
  })

  app.all("/mcp", async (c) => {
    const { gateway, origin, body } = await resolve(c)
    const caller = createCaller(gateway, { ...origin, via: "mcp" })
    await caller.call("me", {})
    const request = await body()
    const { answerMcpRequest } = await import("./mcp.js")
    return answerMcpRequest(c.req.raw, request, caller, c.env?.outgoing)
  })

  app.all("/a2a/*", async (c) => {
    const { caller, body } = await resolve(c)
    const { answerA2aRequest } = await import("../a2a/endpoint.js")
    return answerA2aRequest(c.req.raw, await body(), caller)
  })

  app.route("/", pageRoutes(teams, hub.dir))

  app.notFound(async (c) => {
    if (wantsPage(c)) return servePageAsNotFound(c)
    if (c.req.path.startsWith("/v1/")) await (await resolve(c)).caller.call("me", {})
    const route = `${c.req.method} ${oneLine(c.req.path, 100)}`
    throw new EarshotError("not_found", `there is no route ${route}.`, "/openapi.json lists them.")
  })

  return app.onError(answerFailure)
}
