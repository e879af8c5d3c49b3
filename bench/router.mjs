// Measures the router on the chat logs in a folder: how often it is right, how that holds up, and how fast it is.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { buildSync } from "esbuild"

const [folder] = process.argv.slice(2)
if (!folder) {
  console.error("Usage: npm run bench:router -- FOLDER")
  process.exit(2)
}

const modules = [
  "chat-log",
  "evaluation",
  "router/conversation",
  "router/digest",
  "router/digest-format",
  "router/route",
]
const stdin = {
  contents: modules.map((name) => `export * from "./${name}.ts"`).join("\n"),
  resolveDir: fileURLToPath(new URL("../src/hub/routing", import.meta.url)),
}
const [bundle] = buildSync({ stdin, bundle: true, format: "esm", write: false }).outputFiles
const { CONVERSATION_LENGTH, emptyDigest, evaluate, learn, parseChatLog, route, serializeDigest } = await import(
  `data:text/javascript,${encodeURIComponent(bundle.text)}`
)

const logs = readdirSync(folder)
  .filter((name) => name.endsWith(".jsonl"))
  .map((name) => ({ name, text: readFileSync(join(folder, name), "utf8") }))
  .filter(({ text }) => /^\s*\{\s*"agents"/.test(text))
  .map((log) => ({ ...log, rooms: parseChatLog(log.text, log.name) }))
if (logs.length === 0) {
  console.error(`${folder} holds no chat log: a .jsonl file that starts with {"agents":[…]}.`)
  process.exit(2)
}

const percent = (share) => Number((100 * share).toFixed(1))
const tabulate = (title, rowOf) => {
  console.log(title)
  console.table(Object.fromEntries(logs.map((log) => [log.name, rowOf(log)])))
}

tabulate("Per cent right", ({ name, text }) => {
  const { rows, accuracy, lastHalf, first100 } = evaluate(text, name)
  return { rows, all: percent(accuracy), "last half": percent(lastHalf), "first 100": percent(first100) }
})

tabulate("Per cent right on altered logs", ({ rooms }) => {
  const altered = (change) => percent(evaluate(rooms.map(change).map(toJsonLines).join("\n"), "altered").accuracy)
  const withSecondHalf = (room) => ({ ...room, messages: room.messages.slice(Math.floor(room.messages.length / 2)) })
  const secondHalf = { "second half alone": altered(withSecondHalf) }
  // Shuffling a conversation, or swapping its people, would destroy the signal that is being measured.
  const isConversation = rooms.some(({ agents, messages }) => messages.some(({ from }) => from <= agents.length))
  if (isConversation) return { renamed: altered(renamedThroughout), ...secondHalf }
  return {
    renamed: altered((room) => ({ ...room, agents: room.agents.map((agent) => ({ ...agent, name: aliasOf(agent) })) })),
    ...secondHalf,
    shuffled: [1, 2, 3].map((seed) => altered((room) => shuffled(room, seed))).join(", "),
    "no profiles": altered((room) => ({ ...room, agents: room.agents.map((one) => ({ ...one, description: "" })) })),
    "jobs rotated": altered(rotated),
  }
})

tabulate("A team of ten, with a full conversation", ({ rooms }) => {
  const messages = rooms.flatMap((room) => room.messages)
  const candidates = Array.from({ length: 10 }, (_, at) => {
    const agent = rooms[0].agents[at] ?? { ...rooms[0].agents[0], id: at + 1, name: `spare${at}`, description: "" }
    return { ...agent, isOffline: false, standIn: null }
  })
  const [digest, lines, times] = [emptyDigest(), [], []]
  let [learning, several] = [0, 0]
  for (const { text, answerer } of messages) {
    const right = [(((answerer ?? 1) - 1) % 10) + 1]
    const question = { author: 0, text, candidates, conversation: lines.slice(-CONVERSATION_LENGTH) }
    const start = performance.now()
    const { responders } = route(question, digest)
    const decided = performance.now()
    learn(digest, { text, right, wrong: [], source: "answer" }, candidates)
    learning += performance.now() - decided
    times.push(decided - start)
    if (responders.length > 1) several++
    lines.push({ from: 0, to: right, text, age: 0 }, { from: right[0], to: [0], text, age: 0 })
  }
  times.sort((a, b) => a - b)
  const ms = (time) => Number(time.toFixed(2))
  return {
    "decision, median ms": ms(times[Math.floor(times.length / 2)]),
    "95th percentile": ms(times[Math.floor(times.length * 0.95)]),
    "lesson, mean ms": ms(learning / times.length),
    "% waking several": percent(several / times.length),
    "digest, kB": Math.round(Buffer.byteLength(serializeDigest(digest)) / 1000),
  }
})

function toJsonLines({ agents, messages }) {
  const nameOf = (id) => agents[id - 1]?.name ?? `person${id}`
  const rows = messages.map(({ from, text, answerer }) => ({
    from: nameOf(from),
    text,
    answerer: answerer && nameOf(answerer),
  }))
  const room = { agents: agents.map(({ name, description }) => ({ name, profile: description })) }
  return [room, ...rows].map((row) => JSON.stringify(row)).join("\n")
}

function aliasOf({ id }) {
  return `agent${1000 - id}`
}

/** Renames the agents, in the messages' texts too. */
function renamedThroughout({ agents, messages }) {
  const aliases = new Map(agents.map((agent) => [agent.name.toLowerCase(), aliasOf(agent)]))
  const rename = (text) => text.replace(/[\p{L}\p{N}_]+/gu, (word) => aliases.get(word.toLowerCase()) ?? word)
  return {
    agents: agents.map((agent) => ({ ...agent, name: aliasOf(agent) })),
    messages: messages.map((message) => ({ ...message, text: rename(message.text) })),
  }
}

function shuffled(room, seed) {
  let state = seed
  const places = room.messages.map((message) => {
    state = (state * 48271) % 2147483647
    return { message, place: state }
  })
  return { ...room, messages: places.sort((a, b) => a.place - b.place).map(({ message }) => message) }
}

/** Halfway, every agent takes over another's job, and no profile says so. */
function rotated({ agents, messages }) {
  const next = (message) => ({ ...message, answerer: message.answerer && (message.answerer % agents.length) + 1 })
  return { agents, messages: messages.map((message, at) => (at < messages.length / 2 ? message : next(message))) }
}
