// The chat logs that `route eval` replays: JSON lines, where {"agents": […]} starts a room and messages follow.
import { EarshotError, errorMessage } from "../../core/errors.js"
import { isRecord } from "../../core/json.js"
import { bareName, nameKey } from "../../core/names.js"
import { closestMatch, didYouMean } from "../../core/suggest.js"
import { oneLine, printable, quoted } from "../../core/text.js"
import type { Profile } from "./router/types.js"

export interface LoggedMessage {
  /** An agent's id. Other authors get the ids after the last agent's. */
  from: number
  text: string
  /** Null for a line that is only context. */
  answerer: number | null
}

export interface LoggedRoom {
  agents: Profile[]
  messages: LoggedMessage[]
}

const ROOM_HINT = 'A room starts with {"agents":[{"name":"tess","profile":"Writes the tests."}]}.'
const MESSAGE_HINT =
  'A message is {"from":"ann","text":"Why is it red?","answerer":"tess"}, and "answerer" is optional.'

export function parseChatLog(text: string, source: string): LoggedRoom[] {
  const rooms: LoggedRoom[] = []
  let ids = new Map<string, number>()
  for (const [at, line] of text.split(/\r\n|[\r\n]/).entries()) {
    // Trimming also removes a byte-order mark, which concatenated files have in the middle.
    const json = line.trim()
    if (!json) continue
    try {
      const row = parseRow(json)
      const room = rooms.at(-1)
      if ("agents" in row) {
        const agents = parseAgents(row.agents)
        ids = new Map(agents.map(({ id, name }) => [nameKey(name), id]))
        rooms.push({ agents, messages: [] })
      } else if (room) room.messages.push(parseMessage(row, room.agents, ids))
      else throw invalid("a message comes before any room.", ROOM_HINT)
    } catch (cause) {
      if (!(cause instanceof EarshotError)) throw cause
      throw invalid(`${source}, line ${at + 1}: ${cause.message}`, cause.hint)
    }
  }
  if (rooms.length === 0) throw invalid(`${source} is empty.`, ROOM_HINT)
  return rooms
}

function invalid(message: string, hint: string | undefined): EarshotError {
  return new EarshotError("invalid_input", message, hint)
}

function parseRow(json: string): Record<string, unknown> {
  const hint = "Write one whole JSON object on each line."
  let row: unknown
  try {
    row = JSON.parse(json)
  } catch (cause) {
    throw invalid(`this is not valid JSON (${oneLine(errorMessage(cause), 120)}).`, hint)
  }
  if (!isRecord(row)) throw invalid("this is not a JSON object.", hint)
  return withLowerKeys(row)
}

function withLowerKeys(row: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(row).map(([key, value]) => [key.trim().toLowerCase(), value]))
}

function parseAgents(list: unknown): Profile[] {
  if (!Array.isArray(list) || list.length === 0) throw invalid('"agents" must list at least one agent.', ROOM_HINT)
  const taken = new Set<string>()
  return list.map((entry: unknown, at) => {
    const { name, profile = null } = isRecord(entry) ? withLowerKeys(entry) : { name: entry }
    if (typeof name !== "string" || !bareName(name)) throw invalid(`agent ${at + 1} has no "name".`, ROOM_HINT)
    if (profile !== null && typeof profile !== "string")
      throw invalid(`the profile of ${quoted(name)} is not text.`, ROOM_HINT)
    if (taken.has(nameKey(name))) throw invalid(`two agents are called ${quoted(name)}.`, "Give each its own name.")
    taken.add(nameKey(name))
    return { id: at + 1, name: bareName(name), role: null, description: profile, skills: [], subjects: [] }
  })
}

function parseMessage(
  row: Record<string, unknown>,
  agents: readonly Profile[],
  ids: Map<string, number>,
): LoggedMessage {
  const { from, text, answerer = null } = row
  // Unknown fields are allowed, but a misspelt "answerer" would silently drop the line from the figures.
  const typo =
    "answerer" in row ? undefined : Object.keys(row).find((key) => key.length > 4 && closestMatch(key, ["answerer"]))
  if (typo) throw invalid(`${quoted(typo)} is not a field of a message. Did you mean answerer?`, MESSAGE_HINT)
  if (typeof from !== "string" || !bareName(from)) throw invalid('"from" must be a name.', MESSAGE_HINT)
  if (typeof text !== "string") throw invalid('"text" must be text, in quotes.', MESSAGE_HINT)
  if (answerer !== null && typeof answerer !== "string") throw invalid('"answerer" must be one name.', MESSAGE_HINT)
  const author = ids.get(nameKey(from)) ?? ids.size + 1
  ids.set(nameKey(from), author)
  if (!answerer?.trim()) return { from: author, text, answerer: null }
  const id = ids.get(nameKey(answerer))
  if (id === undefined || id > agents.length) {
    const names = agents.map(({ name }) => name)
    throw invalid(
      `the answerer ${quoted(answerer)} is not one of this room's agents.${printable(didYouMean(answerer, names))}`,
      'Correct the name, or add it to "agents".',
    )
  }
  if (id === author)
    throw invalid(`${quoted(from)} answers their own message.`, 'Name another, or leave "answerer" out.')
  return { from: author, text, answerer: id }
}
