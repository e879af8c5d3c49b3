import { createCaller } from "../../agent/sdk/connect.js"
import { localHub } from "../../agent/sdk/hub-finder.js"
import { EarshotError } from "../../core/errors.js"
import { listed } from "../../core/text.js"
import { holdsTeam } from "../../shared/local/folder-state.js"
import type { TeamLocation } from "../../shared/local/location.js"

/**
 * Refuses to hide the team that a repository has before it is linked, unless it is empty or `force` is given. Most such
 * teams were started by a single command. Returns whether it holds anything.
 */
export async function checkOwnTeam(team: TeamLocation, force: boolean): Promise<boolean> {
  if (!holdsTeam(team.dir)) return false
  const { open, holds } = await examine(team).catch(() => ({ open: [], holds: "state that its hub can't read now" }))
  if (open.length > 0) {
    throw new EarshotError(
      "conflict",
      `${team.root} has a team of its own, with ${listed(open)} still open.`,
      "Close those windows, and run this again.",
    )
  }
  if (holds && !force) {
    throw new EarshotError(
      "conflict",
      `${team.root} has a team of its own, with ${holds}, which this would hide.`,
      "Add --force: that team is kept, and comes back with earshot unlink. earshot export there saves it in a file.",
    )
  }
  return holds !== ""
}

async function examine(team: TeamLocation): Promise<{ open: string[]; holds: string }> {
  const hub = createCaller({ finder: localHub(team), via: "script" })
  const { members } = await hub.call("status", {})
  const { messages } = await hub.call("history", { limit: 1 })
  const { tasks } = await hub.call("tasks", {})
  return {
    open: members.filter(({ client }) => client).map(({ name }) => name),
    holds: listed([...(messages.length > 0 ? ["mail"] : []), ...(tasks.length > 0 ? ["tasks"] : [])]),
  }
}
