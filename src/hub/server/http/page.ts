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

const headersWith = (formAction: string[]) =>
  secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: NONE,
      scriptSrc: SELF,
      styleSrc: SELF,
      imgSrc: SELF,
      connectSrc: SELF,
      baseUri: NONE,
      formAction,
      frameAncestors: NONE,
    },
    referrerPolicy: "same-origin",
    xFrameOptions: "DENY",
    // The hub speaks plain HTTP. A proxy that adds TLS can add this header.
    strictTransportSecurity: false,
  })
const strictHeaders = headersWith(NONE)
/** Only signing in has a form that the browser itself sends. */
const signInHeaders = headersWith(SELF)

/**
 * Guards against CSRF, by the origin that a browser sends with every POST. SameSite is not enough, since it counts
 * every port of this host as the same site.
 */
const requireOrigin: MiddlewareHandler = (c, next) => {
  if (c.req.header("origin") === undefined) throw pageOnlyError()
  c.header("cache-control", "no-store")
  return next()
}

/** Whether a browser is opening an address that isn't meant for programs. */
export function wantsPage({ req }: Context): boolean {
  const isOpening = ["GET", "HEAD"].includes(req.method) && /\btext\/html\b/.test(req.header("accept") ?? "")
  return isOpening && !req.path.startsWith("/v1/")
}

/** The page itself says that it has no such view. */
export async function servePageAsNotFound(c: Context): Promise<Response> {
  await strictHeaders(c, async () => {
    c.res = servePageFile(c, "index.html", 404)
  })
  return c.res
}

/**
 * The page's files, and its routes to the operations, which take a cookie in place of a token. `knownUrl` gives the
 * page's address where the hub has been told it, and needn't rely on a proxy's headers.
 */
export function pageRoutes(gateways: Gateways, dir: string | null, knownUrl?: () => string | undefined): Hono {
  const app = new Hono()
  const urlOf = (c: Context) => knownUrl?.() ?? calledUrl(c.req.raw).origin
  // A browser sends a host's cookies to all its ports. The name keeps the cookies of two teams apart, and the path
  // keeps them out of the logs of a development server.
  const baseName = gateways.isShared ? "earshot" : `earshot_${sha256(dir ?? "").slice(0, 12)}`
  // A browser doesn't let plain HTTP replace a Secure cookie, so an address that can go back to that needs two names.
  const cookieName = () => (knownUrl?.()?.startsWith("https:") ? `__Secure-${baseName}` : baseName)
  const cookieOptions = (c: Context) =>
    ({ path: "/page", httpOnly: true, sameSite: "Strict", secure: urlOf(c).startsWith("https:") }) as const
  const cookieOf = (c: Context) => getCookie(c, cookieName()) ?? ""
  const originOf = (c: Context): CallOrigin => ({
    token: cookieOf(c),
    purpose: "page",
    via: "page",
    hubUrl: urlOf(c),
    signal: c.req.raw.signal,
  })

  for (const path of VIEWS) app.get(path, strictHeaders, (c) => servePageFile(c, "index.html"))
  app.use("/page/*", (c, next) => (c.req.path === SIGN_IN_PATH ? signInHeaders : strictHeaders)(c, next))
  app.get("/page/files/:name", (c) => servePageFile(c, c.req.param("name")))

  const signIn = async (c: Context) => {
    const code = c.req.query("code") ?? ""
    try {
      const visitor = createCaller(await gateways.gatewayFor(code), { ...originOf(c), token: code, purpose: "sign_in" })
      const { cookie } = await visitor.call("signIn", { code })
      setCookie(c, cookieName(), cookie, { ...cookieOptions(c), maxAge: COOKIE_LIFETIME / SECOND })
      return c.redirect("/", 303)
    } catch (cause) {
      if (errorCode(cause) !== "unauthorized") throw cause
      return c.redirect("/?link=spent", 303)
    }
  }
  app.post(SIGN_IN_PATH, requireOrigin, signIn)
  app.get(SIGN_IN_PATH, (c) => {
    // A link for a phone passes through cameras and chats, whose previews must not use it up. So it asks first.
    if (c.req.query("confirm") !== undefined) return servePageFile(c, "sign-in.html")
    c.header("cache-control", "no-store")
    // Nor must a link checker use up any link.
    return c.req.method === "HEAD" ? c.body(null) : signIn(c)
  })

  app.post("/page/sign-out", requireOrigin, async (c) => {
    await createCaller(await gateways.gatewayFor(cookieOf(c)), originOf(c)).call("signOut", { cookie: cookieOf(c) })
    deleteCookie(c, cookieName(), cookieOptions(c))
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
