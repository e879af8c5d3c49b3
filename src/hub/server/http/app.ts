import type { ServerResponse } from "node:http"
import { type Context, Hono } from "hono"
import { isPublic, isReadOnly } from "../../../contract/operation.js"
import { type OperationName, operations } from "../../../contract/operations.js"
import { WARNING_HEADER } from "../../../contract/transport.js"
import { EarshotError, httpStatusOf, toFailure } from "../../../core/errors.js"
import { isRecord } from "../../../core/json.js"
import { thisRelease } from "../../../core/package.js"
import { oneLine } from "../../../core/text.js"
import { type CallOrigin, createCaller, type Gateways } from "../../team/gateway.js"
import { readBody } from "./body.js"
import { calledUrl } from "./called-url.js"
import { runCalls } from "./calls.js"
import { streamEvents } from "./event-stream.js"
import { streamExport } from "./export.js"
import { credentialsOf, isLoopback, refuseForeignPages } from "./guards.js"
import { pageRoutes } from "./page.js"

/** The process that serves the app. */
export interface HubProcess {
  host: string
  url: string
  dir: string | null
  localToken: string
  stop(): void
  metrics(): Promise<Response>
}

export type App = Hono<{ Bindings: { outgoing?: ServerResponse } }>

export function httpApp(gateways: Gateways, host: HubProcess): App {
  const app: App = new Hono()

  /** The token says which team a request is for. */
  const enter = async (c: Context) => {
    const credentials = credentialsOf(c, host.localToken)
    const hubUrl = credentials.token === null ? host.url : calledUrl(c.req.raw).origin
    const origin: CallOrigin = { ...credentials, hubUrl, signal: c.req.raw.signal }
    const gateway = await gateways.gatewayFor(credentials.token)
    const body = () => readBody(c, gateway, origin)
    const answer = (result: unknown) => {
      const problem = origin.token === null && gateway.settingsProblem
      if (problem) c.header(WARNING_HEADER, encodeURIComponent(problem.toWellFormed()))
      return c.json(result as object)
    }
    return { origin, gateway, caller: createCaller(gateway, origin), body, answer }
  }

  app.use((c, next) => {
    refuseForeignPages(c, isLoopback(host.host))
    return next()
  })

  app.get("/healthz", (c) => c.json({ ok: true }))
  app.get("/readyz", (c) =>
    gateways.checkReady().then(
      () => c.json({ ready: true }),
      // Only the code, since the cause may name the database, and this needs no token.
      (cause: unknown) =>
        c.json({ error: { code: toFailure(cause).error.code, message: "the hub is not ready." } }, 503),
    ),
  )
  app.get("/metrics", () => host.metrics())
  app.get("/openapi.json", async (c) => c.json((await import("./openapi.js")).openApiDocument()))

  for (const [name, operation] of Object.entries(operations)) {
    if (!isPublic(operation)) continue
    const [method = "", path = ""] = operation.route.split(" ")
    app.on(method, path, async (c) => {
      const { gateway, origin, body, answer } = await enter(c)
      const given = isReadOnly(operation) ? c.req.query() : await body()
      const input = isRecord(given) && !(given instanceof EarshotError) ? { ...given, ...c.req.param() } : given
      return answer(await gateway.call(name as OperationName, input, origin))
    })
  }

  app.post("/v1/calls", async (c) => {
    const { gateway, origin, body, answer } = await enter(c)
    return answer(await runCalls(gateway, await body(), origin))
  })

  app.get("/v1/events", async (c) => {
    const { gateway, origin } = await enter(c)
    return streamEvents(c, gateway, origin)
  })

  app.get("/v1/export", async (c) => {
    const { gateway, origin } = await enter(c)
    return streamExport(c, gateway, origin)
  })

  app.get("/v1/info", async (c) => {
    const { origin, caller, answer } = await enter(c)
    const { human } = await caller.call("me", {})
    const dir = origin.token === null || (human && !gateways.isShared) ? host.dir : null
    return answer({ pid: process.pid, url: origin.hubUrl, dir, version: thisRelease().version })
  })

  app.post("/v1/stop", async (c) => {
    const { origin, caller } = await enter(c)
    // The local user can stop even a hub whose database is beyond reading.
    if (origin.token !== null) {
      const { human } = await caller.call("me", {})
      if (gateways.isShared)
        throw new EarshotError("forbidden", "no token may stop a hub that serves other teams too.", "Send it SIGTERM.")
      if (!human) throw new EarshotError("forbidden", "an agent's token may not stop the hub.", "Ask the human.")
    }
    host.stop()
    return c.json({ stopped: true })
  })

  app.all("/mcp", async (c) => {
    const { gateway, origin, body } = await enter(c)
    const caller = createCaller(gateway, { ...origin, via: "mcp" })
    await caller.call("me", {})
    const request = c.req.method === "POST" ? await body() : undefined
    if (request instanceof EarshotError) throw request
    const { answerMcpRequest } = await import("./mcp.js")
    return answerMcpRequest(c.req.raw, request, caller, c.env?.outgoing)
  })

  app.all("/a2a/*", async (c) => {
    const { caller, body } = await enter(c)
    const request = c.req.method === "POST" ? await body() : undefined
    const { answerA2aRequest } = await import("../a2a/endpoint.js")
    return answerA2aRequest(c.req.raw, request, caller)
  })

  app.route("/", pageRoutes(gateways, host))

  app.notFound(async (c) => {
    if (c.req.path.startsWith("/v1/")) await (await enter(c)).caller.call("me", {})
    throw new EarshotError(
      "not_found",
      `there is no route ${c.req.method} ${oneLine(c.req.path, 100)}.`,
      "/openapi.json lists them.",
    )
  })

  app.onError((cause, c) => {
    const failure = toFailure(cause)
    const status = httpStatusOf(failure)
    if (status === 401) c.header("www-authenticate", "Bearer")
    if (status === 429 || status === 503) c.header("retry-after", "1")
    return c.json(failure, status)
  })
  return app
}
