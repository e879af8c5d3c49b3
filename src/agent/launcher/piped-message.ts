import { frameFirstMessage } from "../../shared/clients/first-message.js"
import type { LaunchSpec } from "../../shared/clients/launch-spec.js"
import { locateTeam } from "../../shared/local/location.js"
import { createCaller } from "../sdk/connect.js"
import { localHub } from "../sdk/hub-finder.js"

/** The first message, for the client's standard input. Empty on any failure: the prompt's hook then delivers it. */
export async function pipedMessage(id: string, { cwd, env }: Pick<LaunchSpec, "cwd" | "env">): Promise<string> {
  try {
    const hub = createCaller({ finder: localHub(locateTeam(cwd, env)), as: env.EARSHOT_AS, via: "script" })
    return frameFirstMessage(await hub.call("show", { id }))
  } catch {
    return ""
  }
}
