import { existsSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { TeamLocation } from "../../team/location.js"
import type { Adapter, Environment } from "../adapter.js"
import type { Signal } from "../signal.schema.js"
import { formerRootOf, readRecord } from "./record.js"

// A client that keeps its MCP servers by the project's full path loses ours when the team's folder is moved. Its hooks
// move along, and write the entry again. A client that is just starting overwrites that with what it read earlier, so
// each prompt and the end check it again, until a start finds it in place.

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
  if (!isNews && !existsSync(pending)) return undefined

  writeFileSync(pending, "")
  const { reconnect } = await import("./reconnect.js")
  try {
    if (reconnect(adapter, location, env))
      return `earshot: this repository has moved. Restart ${adapter.title} to get earshot's tools back.`
    if (event === "start") rmSync(pending, { force: true })
    return undefined
  } catch {
    return `earshot: this repository has moved. Run earshot connect ${adapter.name} to get earshot's tools back.`
  }
}
