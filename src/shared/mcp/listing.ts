import type { Tool as ListedTool } from "@modelcontextprotocol/server"
import type { Duties, Feature } from "../../contract/duties.js"
import { nameKey } from "../../core/names.js"
import { leadTeamTool } from "./lead-team-tool.js"
import { teamTool } from "./team-tool.js"
import type { Tool } from "./tool.js"
import { ALL_TOOLS } from "./tools.js"

// Which tools a member's model is shown. It pays for the list in every request, so the list leaves out what its role
// and its team have no use for. What is left out still works when it is called.
//
// But a client calls only what is listed, and Codex never asks for the list again. So no list may leave out a tool, an
// argument or a value that the hub's own words can tell that member to use.

/** A tool (`say`), an argument (`task.intent`) or one of its values (`msg_send.kind.ingest`). */
type Part = string

const partsOf = (parent: string, names: string): Part[] => names.split(" ").map((name) => `${parent}.${name}`)

const NEEDED_FOR: Record<Feature, Part[]> = {
  rooms: partsOf("route.action", "rooms create join leave").concat("route.offset"),
  reports: ["msg_pull", "msg_send.report", "msg_send.kind.ingest"],
  reservations: ["reserve"],
  worktrees: ["worktree_create", "worktree_status", "worktree_list", "worktree_remove"],
}

const NOT_FOR_LEADS: Part[] = [
  "msg_send.subject",
  ...partsOf("msg_send.kind", "disagreement check_in gratitude"),
  ...partsOf("task", "data primer"),
]

const NOT_FOR_WORKERS: Part[] = [
  ...NOT_FOR_LEADS,
  "say",
  "msg_history.thread",
  ...partsOf("msg_send", "data tags deadline"),
  ...partsOf("msg_send.kind", "request_help handoff"),
  ...partsOf("task", "priority complexity intent affects evidence"),
  ...partsOf("route.action", "synthesize explain"),
  "team.report.standup",
]

/** For each role: what it never gets, and the features that it gets only where they are used. */
const ROLES: Record<string, { without: Part[]; ifUsed: Feature[] }> = {
  worker: { without: NOT_FOR_WORKERS, ifUsed: ["rooms", "reports", "reservations", "worktrees"] },
  reviewer: { without: NOT_FOR_WORKERS, ifUsed: ["rooms", "reports", "reservations", "worktrees"] },
  lead: { without: NOT_FOR_LEADS, ifUsed: ["reservations", "worktrees"] },
}
/** The job of any other member is not known, so it keeps all that it could use. */
const ANY_ROLE = { without: [], ifUsed: ["reservations", "worktrees"] } satisfies (typeof ROLES)[string]

const MAX_WORKER_BYTES = 4000

const UNKNOWN_MEMBER: Duties = { role: null, instructions: null, uses: ["reservations"] }

/** If one of several members may be asking, each tool is listed in the fullest form that any of them gets. */
export function toolsFor(members: readonly Duties[]): Tool[] {
  const listed = (members.length > 0 ? members : [UNKNOWN_MEMBER]).flatMap(toolsOf)
  const size = ({ properties }: Tool) => JSON.stringify(properties).length
  const tools = ALL_TOOLS.flatMap(({ name }) =>
    listed
      .filter((tool) => tool.name === name)
      .sort((a, b) => size(b) - size(a))
      .slice(0, 1),
  )
  const areWorkers = members.length > 0 && members.every(({ role }) => nameKey(role ?? "") === "worker")
  return areWorkers ? shortenedTo(MAX_WORKER_BYTES, tools) : tools
}

export function listingOf({ name, description, properties, isReadOnly }: Tool): ListedTool {
  const inputSchema = { type: "object", properties } as ListedTool["inputSchema"]
  return { name, description, inputSchema, ...(isReadOnly && { annotations: { readOnlyHint: true } }) }
}

/** What a team's own instructions name makes a list longer. Descriptions of arguments give way, the last ones first. */
function shortenedTo(bytes: number, tools: Tool[]): Tool[] {
  const copies = tools.map((tool) => ({ ...tool, properties: structuredClone(tool.properties) }))
  for (const property of copies.flatMap(({ properties }) => Object.values(properties)).reverse()) {
    if (Buffer.byteLength(JSON.stringify({ tools: copies.map(listingOf) })) <= bytes) break
    delete property?.description
  }
  return copies
}

function toolsOf({ role, instructions, uses }: Duties): Tool[] {
  const key = nameKey(role ?? "")
  const { without, ifUsed } = (Object.hasOwn(ROLES, key) && ROLES[key]) || ANY_ROLE
  const unused = ifUsed.filter((feature) => !uses.includes(feature)).flatMap((feature) => NEEDED_FOR[feature])
  // A team that writes its own instructions gets whatever they name, unless the hub would refuse it.
  const words = new Set(instructions?.match(/\w+/g))
  const isAskedFor = (part: Part) => words.has(part.replace(/.*\./, "")) && !NEEDED_FOR.worktrees.includes(part)
  const hidden = new Set([...without, ...unused].filter((part) => !isAskedFor(part)))
  return ALL_TOOLS.filter(({ name }) => !hidden.has(name))
    .map((tool) => (tool === leadTeamTool && key !== "lead" ? teamTool : tool))
    .map((tool) => withoutParts(tool, hidden))
}

function withoutParts(tool: Tool, hidden: ReadonlySet<Part>): Tool {
  const isShown = (...path: string[]) => !hidden.has([tool.name, ...path].join("."))
  const properties = Object.entries(tool.properties)
    .filter(([name]) => isShown(name))
    .map(([name, one]) => [name, one?.enum ? { ...one, enum: one.enum.filter((value) => isShown(name, value)) } : one])
  return { ...tool, properties: Object.fromEntries(properties) }
}
