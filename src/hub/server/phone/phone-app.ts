import { Hono, type MiddlewareHandler } from "hono"
import { EarshotError } from "../../../core/errors.js"
import { oneLine, quoted } from "../../../core/text.js"
import type { Gateways } from "../../team/gateway.js"
import type { PhoneAccess } from "../../team/phone-access.js"
import { answerFailure, answerReadiness } from "../http/answers.js"
import { foreignPageError } from "../http/guards.js"
import { pageRoutes, servePageAsNotFound, wantsPage } from "../http/page.js"

/** All that a phone can reach: the page of the hub's own team. No route here takes a token. */
export function phoneApp(teams: Gateways, dir: string | null, phone: PhoneAccess): Hono {
  const app = new Hono()
  const ownTeam: Gateways = {
    isShared: teams.isShared,
    gatewayFor: () => teams.gatewayFor(null),
    checkReady: () => teams.checkReady(),
  }
  app.use(requireOwnAddress(phone))
  // The page asks this while a call is slow.
  app.get("/readyz", (c) => answerReadiness(c, teams))
  app.route(
    "/",
    pageRoutes(ownTeam, dir, () => phone.current?.url),
  )
  app.notFound((c) => {
    if (wantsPage(c)) return servePageAsNotFound(c)
    const route = `${c.req.method} ${oneLine(c.req.path, 100)}`
    throw new EarshotError("not_found", `this address serves only the page, and has no route ${route}.`)
  })
  return app.onError(answerFailure)
}

/** A foreign name may be DNS rebinding. Some proxies send the address that they call as `Host`, which is as safe. */
function requireOwnAddress(phone: PhoneAccess): MiddlewareHandler {
  return ({ req }, next) => {
    const { current } = phone
    if (!current) throw new EarshotError("hub_stopping", "the page is no longer open to phones.")
    const host = req.header("host")?.toLowerCase() ?? ""
    if (host !== new URL(current.url).host && host !== current.listensOn) {
      const hint = "Give the address that the phone opens with earshot ui --phone --url."
      throw new EarshotError("forbidden", `this hub doesn't answer to the name ${quoted(host)}.`, hint)
    }
    const origin = req.header("origin")
    if (origin !== undefined && origin !== current.url) throw foreignPageError(origin)
    return next()
  }
}
