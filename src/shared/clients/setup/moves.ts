import { existsSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Signal } from "../../../contract/signal.js"
import type { TeamLocation } from "../../local/location.js"
import type { Adapter, Environment } from "../adapter.js"
import { formerRootOf, readRecord } from "./record.js"

// A client that keeps its MCP servers by the project's full path loses ours when the team's folder is moved. Its hooks
// move along, and write the entry again. The client writes to the same file, above all while it starts, and may undo
// that. So the first start only notes the move, and each prompt and the end write the entry until a start finds it.

/** Returns what to tell the user, if anything. */
export async function followMove(
  adapter: Adapter,
  event: Signal["event"],
  location: TeamLocation,
  env: Environment,
): Promise<string | undefined> {
  const file = adapter.hooksFileIn?.(location.root)
  if (!file || !["start", "prompt", "end"].includes(event) || !existsSync(file)) return undefined
  const pending = join(location.dir, `moved-${adapter.name}`)
  const isNews = event === "start" && formerRootOf(readRecord(location, adapter.name), location.root, file)
  const restart = `earshot: this repository has moved. Restart ${adapter.title} to get earshot's tools back.`
  if (isNews) {
    writeFileSync(pending, "")
    return restart
  }
  if (!existsSync(pending)) return undefined

  const { reconnect } = await import("./reconnect.js")
  try {
    if (reconnect(adapter, location, env)) return restart
    if (event === "start") rmSync(pending, { force: true })
    return undefined
  } catch {
    return `earshot: this repository has moved. Run earshot connect ${adapter.name} to get earshot's tools back.`
  }
}
