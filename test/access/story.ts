// Every operation, with valid input, in an order in which each succeeds for its rightful caller. Before each step, the
// access tests try it with every wrong credential. A new operation needs a step here.

/** Who makes the call. `nobody` is for what no token or cookie can reach, so such a step is only attacked. */
type Caller = "tess" | "human" | "page" | "guest" | "invited" | "nobody"

export interface Step {
  operation: string
  by: Caller
  /** Given the team's name and the answers so far. */
  input(known): object
  /** What must happen when another agent makes the same call. */
  forOthers: "refused" | "harmless" | "untried"
  /** The name under which later steps find its answer. */
  keep?: string
}

const step =
  (forOthers: Step["forOthers"]) =>
  (by: Caller, operations: string, input = {}, keep?: string): Step[] =>
    operations.split(" ").map((operation) => ({
      operation,
      by,
      input: typeof input === "function" ? input : () => input,
      forOthers,
      keep,
    }))
/** Another agent must be refused. */
const only = step("refused")
/** Another agent may make the same call, which must not affect the caller. */
const anyone = step("harmless")
/** Another agent may make the same call, but is not tried, since that would change the story. */
const setUp = step("untried")

/** Whatever is written in a team has its name in it, so that it is recognized wherever it turns up. */
export function settingsOf(team: string): string {
  return `name: ${team}
members:
  tess: { role: tester, buffer: ralph }
  ralph: { profile: Deploys. }
  ira: {}
  ${team}keeper: { profile: Keeps the ${team}. }
`
}

const idOf =
  (name, more = {}) =>
  (known) => ({ id: known[name].id, ...more })
const files = ({ team }) => ({ patterns: [`${team}.md`], worktree: "main" })
const sam = { name: "sam" }
const signal = { event: "start", client: "claude", windows: [] }

const MAIL = [
  only("human", "send", ({ team }) => ({ from: "human", to: "tess", text: `Open the ${team}.` }), "order"),
  anyone("tess", "inbox take", { limit: 10 }),
  only("tess", "extend release ack", ({ order }) => ({ ids: [order.id] })),
  anyone("tess", "stopReading", { reader: "one" }),
  only(
    "tess",
    "send",
    ({ team }) => ({
      from: "tess",
      to: "human",
      kind: "request",
      text: `Is the ${team} open?`,
      ref: "file:hours.md",
      snapshot: { text: `The ${team}'s hours` },
    }),
    "question",
  ),
  only("human", "send", ({ question }) => ({ replyTo: question.id, text: "At nine." })),
  only("tess", "show snapshot answer withdraw", idOf("question")),
  only("tess", "send", ({ question }) => ({ to: "ralph", ref: `message:${question.id}` }), "forward"),
  only("tess", "send", ({ forward }) => ({ replaces: forward.id, text: "Never mind." })),
  anyone("tess", "say", ({ team }) => ({ text: `The ${team} is open.` })),
  anyone("tess", "history", { member: "tess" }),
  anyone("tess", "search", { words: "open" }),
]

const TURNS = [
  only("human", "send", ({ team }) => ({ from: "human", to: "tess", text: `Is the ${team} tidy?` })),
  anyone("tess", "beginTurn renewTurn finishTurn failTurn", { id: "turn" }),
]

const WORK = [
  setUp("human", "addTask", ({ team }) => ({ title: `Sweep the ${team}`, owner: "tess" }), "sweep"),
  only("tess", "task claimTask", idOf("sweep")),
  only("tess", "editTask", idOf("sweep", { priority: "low" })),
  only("tess", "progressTask", idOf("sweep", { text: "Half way" })),
  only("tess", "blockTask", idOf("sweep", { why: "No broom" })),
  only("tess", "unblockTask", idOf("sweep")),
  only("tess", "addTask", ({ sweep }) => ({ title: "Mop", owner: "ralph", after: [sweep.id] })),
  setUp("tess", "reserve", files),
  only("tess", "reserve", files),
  anyone("tess", "tasks reservations releaseFiles"),
  only("tess", "finishTask", idOf("sweep", { result: "Swept" })),
  setUp("human", "addTask", ({ team }) => ({ title: `Paint the ${team}`, owner: "tess" }), "paint"),
  anyone("tess", "claimNextTask"),
  only("tess", "handOffTask", idOf("paint", { to: "ralph", text: "Yours" })),
  only("human", "cancelTask", idOf("paint")),
  only("human", "peek", { name: "tess" }),
  only("human", "awaitTasks", ({ paint }) => ({ ids: [paint.id] })),
]

const ROOMS = [
  only("human", "createRoom", { name: "back", members: ["ralph"] }),
  only("human", "joinRoom", { name: "back", members: ["tess"] }),
  only("human", "send", ({ team }) => ({ to: "back", text: `Is the rollback of the ${team} done?` }), "post"),
  only("human", "overrideRoute", idOf("post", { to: ["tess"] })),
  only("tess", "explainRoute claimRoute synthesizeRoute deferRoute", idOf("post")),
  only("human", "overrideRoute overrideRoute", idOf("post", { to: ["ralph"] })),
  only("human", "digest"),
  only("human", "acceptSuggestion", { name: "ralph" }),
  anyone("tess", "rooms offers stopOffers"),
  only("human", "leaveRoom", { name: "back", members: ["tess"] }),
]

const MEMBERS = [
  anyone("tess", "me instructions status standup usage audit"),
  anyone("tess", "report", ({ team }) => ({ activity: `Minding the ${team}` })),
  only("tess", "pause", { name: "tess" }),
  only("human", "resume rest", { name: "tess" }),
  anyone("tess", "pastNeeds", { name: "tess" }),
  only("human", "wakes verify trustEntries trust tokens signInLink appliedSettings"),
  only("human", "applySettings", ({ team }) => ({ files: { "earshot.yaml": `${settingsOf(team)}wake: true\n` } })),
  only("human", "join invite", sam, "invited"),
  only("invited", "accept"),
  only("human", "rotateToken", sam, "guest"),
  anyone("guest", "leave"),
  only("human", "createToken revokeToken", sam),
  only("human", "rename", { ...sam, to: "samuel" }),
  only("human", "retire", { name: "samuel" }),
  only("human", "erase", { member: "samuel" }),
]

const remote = {
  event: "start",
  client: "claude",
  windows: [{ id: "w1", isHeadless: false, isNamed: true, whyNoWake: null }],
}

const CLIENTS_ELSEWHERE = [
  anyone("tess", "remoteHook", { signal: remote, reader: "one" }),
  anyone("tess", "remoteListen", { window: "w1", isFallback: false }),
  anyone("tess", "remoteWatch", { hasMail: false }),
]

const PAGE = [
  only("page", "news overview memberCards conversations conversation activity"),
  only("page", "stalledAgent", { name: "tess" }),
  only("page", "neighbours", idOf("order")),
  only("page", "board taskOrder taskChoices"),
  only("page", "taskRelations taskChanges taskUsage", { id: "t1" }),
  only("page", "taskRecipient", { owner: "tess" }),
  only("page", "findEntries", { words: "open" }),
  only("nobody", "signIn", { code: "es_code" }),
  only("nobody", "signOut", { cookie: "es_cookie" }),
]

// These run git or look at processes on the hub's machine, and have tests with real ones.
const ON_THE_MACHINE = [
  only("nobody", "createWorktree worktree removeWorktree", { name: "scout" }),
  only("nobody", "worktrees overlaps"),
  only("nobody", "restart repeatStart", { name: "tess" }),
  only("nobody", "openPhone", { host: "127.0.0.1" }),
  only("nobody", "closePhone"),
  only("nobody", "repositories"),
  only("nobody", "link unlink", { name: "api", path: "api" }),
  only("nobody", "up upProgress down"),
  only("nobody", "clientExited", { runner: 1, status: 0 }),
  only("nobody", "commit", { hash: "abcdef" }),
  only("nobody", "fileDiff", { ranges: [], path: "a.ts" }),
  only("nobody", "resumeChain", idOf("order")),
  only("nobody", "hook", { signal: { ...signal, cwd: "project" }, root: "project", reader: "one" }),
  only("nobody", "holdDialog", {
    session: { client: "claude" },
    hook: { pid: 1, birth: "0" },
    folder: "project",
    request: { kind: "permission", tool: "Bash", input: [], isCut: false },
  }),
  only("nobody", "awaitDialog", { id: "dialog:none" }),
  only("nobody", "releaseDialog", { id: "dialog:none", why: "closed" }),
  only("nobody", "dialog", { id: "dialog:none" }),
  only("nobody", "answerDialog", { id: "dialog:none", decision: "allow" }),
  only("nobody", "listen", { session: { client: "claude" }, isFallback: false }),
  only("nobody", "seat", { client: "claude", root: "project", worktrees: [] }),
]

export const STORY: Step[] = [MAIL, TURNS, WORK, ROOMS, MEMBERS, CLIENTS_ELSEWHERE, PAGE, ON_THE_MACHINE].flat(2)
