import { frameFirst } from "../../shared/clients/first-message.js"
import type { Ticket } from "../../shared/clients/launch-ticket.js"
import { locateTeam } from "../../shared/local/location.js"
import { lastingCaller } from "../sdk/connect.js"
import { localHub } from "../sdk/hub-finder.js"

/** For a client's standard input. Empty if the hub doesn't give it, and then the client's hook hands it over as mail. */
export async function pipedMessage(id: string, { cwd, env }: Pick<Ticket, "cwd" | "env">): Promise<string> {
  try {
    const hub = lastingCaller({ finder: localHub(locateTeam(cwd, env)), as: env.EARSHOT_AS, via: "script" })
    return frameFirst(await hub.call("show", { id }))
  } catch {
    return ""
  }
}
