import type { TeamLocation } from "../../local/location.js"
import type { Adapter, Environment } from "../adapter.js"
import { Installation } from "./installation.js"
import { isChange } from "./settings-files.js"

/** Brings what `connect` wrote in line with the team's new folder. Returns whether that changed anything. */
export function reconnect(adapter: Adapter, location: TeamLocation, env: Environment): boolean {
  const installation = new Installation(adapter, location, env)
  // A session keeps its hooks for a while after `disconnect`.
  if (!installation.isConnected) return false
  installation.removeFormerEntries()
  const plans = installation.planConnect()
  installation.connect(plans)
  return plans.some(isChange)
}
