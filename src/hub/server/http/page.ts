import { type Context, Hono, type MiddlewareHandler } from "hono"
import { deleteCookie, getCookie, setCookie } from "hono/cookie"
import { secureHeaders } from "hono/secure-headers"
import { isOperationName, operations } from "../../../contract/operations.js"
import { sha256 } from "../../../core/digest.js"
import { SECOND } from "../../../core/duration.js"
import { EarshotError, errorCode } from "../../../core/errors.js"
import { quoted } from "../../../core/text.js"
import { COOKIE_LIFETIME, SIGN_IN_PATH } from "../../reports/page/sign-in.js"
import { pageOnlyError } from "../../team/credentials.js"
import { type CallOrigin, createCaller, type Gateways } from "../../team/gateway.js"
import { readBody } from "./body.js"
import { calledUrl } from "./guards.js"
import { servePageFile } from "./page-files.js"

const VIEWS = ["/", "/needs/*", "/team/*", "/conversations/*", "/tasks/*", "/activity/*"]
const SELF = ["'self'"]
const NONE = ["'none'"]

const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
  },
  referrerPolicy: "same-origin",
  xFrameOptions: "DENY",
  // The hub speaks plain HTTP. A proxy that adds TLS can add this header.
  strictTransportSecurity: false,
})

/**
 * Guards against CSRF, by the origin that a browser sends with every POST. SameSite is not enough, since it counts
 * every port of this host as the same site.
 */
const requireOrigin: MiddlewareHandler = (c, next) => {
  if (c.req.header("origin") === undefined) throw pageOnlyError()
  c.header("cache-control", "no-store")
  return next()
}

/** The page's files, and its routes to the operations, which take a cookie in place of a token. */
export function pageRoutes(gateways: Gateways, dir: string | null): Hono {
  const app = new Hono()
  // A browser sends a host's cookies to all its ports. The name keeps the cookies of two teams apart, and the path
  // keeps them out of the logs of a development server.
  const cookieName = gateways.isShared ? "earshot" : `earshot_${sha256(dir ?? "").slice(0, 12)}`
  const cookieOptions = { path: "/page", httpOnly: true, sameSite: "Strict" } as const
  const cookieOf = (c: Context) => getCookie(c, cookieName) ?? ""
  const originOf = (c: Context): CallOrigin => ({
    token: cookieOf(c),
    purpose: "page",
    via: "page",
    hubUrl: calledUrl(c.req.raw).origin,
    signal: c.req.raw.signal,
  })

  for (const path of VIEWS) app.get(path, strictHeaders, (c) => servePageFile(c, "index.html"))
  app.use("/page/*", strictHeaders)
  app.get("/page/files/:name", (c) => servePageFile(c, c.req.param("name")))

  app.get(SIGN_IN_PATH, async (c) => {
    c.header("cache-control", "no-store")
    // A link checker must not use the link up.
    if (c.req.method === "HEAD") return c.body(null)
    const code = c.req.query("code") ?? ""
    try {
      const visitor = createCaller(await gateways.gatewayFor(code), { ...originOf(c), token: code, purpose: "sign_in" })
      const { cookie } = await visitor.call("signIn", { code })
      const secure = calledUrl(c.req.raw).protocol === "https:"
      setCookie(c, cookieName, cookie, { ...cookieOptions, secure, maxAge: COOKIE_LIFETIME / SECOND })
      return c.redirect("/", 303)
    } catch (cause) {
      if (errorCode(cause) !== "unauthorized") throw cause
      return c.redirect("/?link=spent", 303)
    }
  })

  app.post("/page/sign-out", requireOrigin, async (c) => {
    await createCaller(await gateways.gatewayFor(cookieOf(c)), originOf(c)).call("signOut", { cookie: cookieOf(c) })
    deleteCookie(c, cookieName, cookieOptions)
    return c.json({})
  })

  app.post("/page/call/:operation", requireOrigin, async (c) => {
    const name = c.req.param("operation")
    if (!isOperationName(name) || !("page" in operations[name]))
      throw new EarshotError("forbidden", `the page may not call ${quoted(name)}.`)
    const gateway = await gateways.gatewayFor(cookieOf(c))
    return c.json((await gateway.call(name, await readBody(c, gateway, originOf(c)), originOf(c))) as object)
  })

  return app
}
