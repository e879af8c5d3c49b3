import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished } from "vitest"
import type { Caller, Input } from "../../src/contract/operations.js"
import { openTeam } from "../../src/hub/server/teams/open-team.js"
import type { Dialect } from "../../src/hub/store/database.js"
import { createCaller } from "../../src/hub/team/gateway.js"
import { SettingsFile } from "../../src/shared/local/settings-file.js"
import { migratedDatabase } from "./databases.js"
import { ManualClock } from "./manual-clock.js"
import { temporaryFolder } from "./temporary-folder.js"

/** The default earshot.yaml of a test team. */
export const THREE_AGENTS = `
members:
  ralph: { role: lead }
  tess: { role: tester, groups: [qa] }
  ira: { role: operations }
`

/**
 * The fixture for most tests: a whole hub in this process, on a real database, with a clock that only the test moves.
 * The hub stops when the test ends, and the test fails if the hub has logged an error.
 *
 * @param dialect The database to use. Wrap tests in `onEachDatabase` to run them on both.
 * @param settings The text of the team's earshot.yaml.
 *
 * @example
 * onEachDatabase((dialect) => {
 *   test("a message that isn't acknowledged comes again", async () => {
 *     const { ralph, tess, clock } = await startTeam(dialect)
 *     await ralph.send("tess", "Hello")
 *     await tess.take()
 *     await clock.advance("60s")
 *     expect(await tess.read()).toMatchObject([{ text: "Hello", attempt: 2 }])
 *   })
 * })
 */
export async function startTeam(dialect: Dialect, settings = THREE_AGENTS) {
  const root = temporaryFolder()
  const settingsPath = join(root, "earshot.yaml")
  writeFileSync(settingsPath, settings)
  const clock = new ManualClock()
  const loggedErrors: object[] = []
  const log = { info() {}, error: (details: object) => void loggedErrors.push(details) }
  const openDatabase = await migratedDatabase(dialect)

  async function startHub() {
    const database = openDatabase()
    const options = { settingsFile: new SettingsFile(settingsPath), dir: join(root, ".earshot"), clock, log }
    const pageUrl = Promise.resolve("http://hub.test")
    return { database, ...(await openTeam(database, "test", { ...options, pageUrl })) }
  }

  let hub = await startHub()
  let isRunning = true

  async function stopHub() {
    if (!isRunning) return
    isRunning = false
    await hub.dispatcher.close()
    await hub.database.close()
  }

  onTestFinished(async () => {
    await stopHub()
    expect(loggedErrors, "errors that the hub logged").toEqual([])
  })

  // Each call looks `hub` up again, so that a client keeps working after a restart.
  const connect = (credentials: { token: string | null; as?: string }) =>
    testClient({
      call: (...args) =>
        createCaller(hub.dispatcher, { ...credentials, via: "api", hubUrl: "http://hub.test" }).call(...args),
    })
  const as = (name: string) => connect({ token: null, as: name })
  const human = connect({ token: null })

  // The writer serves in order, so empty writes finish after every call in progress and after the writes that it causes.
  async function flushWrites() {
    for (let round = 0; round < 3; round++) await hub.runtime.parts.store.write(async () => {})
  }

  return {
    /** The team's folder, which holds earshot.yaml. */
    root,
    /** The hub's clock. `await clock.advance("30m")` fires the timers that fall due. */
    clock,
    /** The errors that the hub has logged. A test that expects some must empty this list. */
    loggedErrors,
    /** The internals of the running hub. */
    get hub() {
      return hub
    },

    // Local clients: the human, and the members of THREE_AGENTS.
    human,
    ralph: as("ralph"),
    tess: as("tess"),
    ira: as("ira"),
    /** A local client for any member, like `--as NAME`. */
    as,
    /** A client that calls with a token, as one on another machine does. */
    withToken: (token: string, as?: string) => connect({ token, as }),
    /** Creates a token for a member. */
    tokenFor: async (name: string) => (await human.call("createToken", { name })).token,

    /** A member, as `status` shows it. */
    member: async (name: string) => (await human.call("status", {})).members.find((member) => member.name === name),
    /** The items that need the human, as `status` shows them. */
    pending: async () => (await human.call("status", {})).pending,
    /** Replaces earshot.yaml. The edit applies to the next call. */
    editSettings: (text: string | Uint8Array) => writeFileSync(settingsPath, text),
    /** Runs SQL directly on the database. The hub is not told, so its caches may go stale. */
    sql: (statement: string) => hub.database.write((connection) => connection.query(statement)),

    /**
     * Lets a blocking call run until it blocks or ends, without waiting for its result.
     *
     * @example
     * const wait = await begin(tess.read({ wait: true }))
     * expect(await wait.isBlocked()).toBe(true)
     * await ralph.send("tess", "Hello")
     * expect(texts(await wait.result)).toEqual(["Hello"])
     */
    async begin<Result>(result: Promise<Result>) {
      let isSettled = false
      const onSettled = () => {
        isSettled = true
      }
      result.then(onSettled, onSettled)
      await flushWrites()
      return { result, isBlocked: () => flushWrites().then(() => !isSettled) }
    },

    /** Stops the hub, lets `downFor` pass, and starts a new hub on the same database. */
    async restart({ downFor = "0s" } = {}) {
      await stopHub()
      await clock.sleep(downFor)
      hub = await startHub()
      isRunning = true
    },
  }
}

type SendInput = Input<"send">

/** One member's client: `call` for any operation, and shorthands for the common ones. */
export function testClient({ call }: Caller) {
  const send = (to: SendInput["to"], text: string, rest: SendInput = {}) => call("send", { to, text, ...rest })
  const show = (id: string) => call("show", { id })
  const take = async (input: Input<"take"> = {}) => (await call("take", input)).messages
  return {
    call,
    send,
    /** Sends a message of the kind `request`. */
    request: (to: SendInput["to"], text: string, rest: SendInput = {}) => send(to, text, { kind: "request", ...rest }),
    reply: (replyTo: string, text: string, rest: SendInput = {}) => call("send", { replyTo, text, ...rest }),
    withdraw: (id: string) => call("withdraw", { id }),
    /** Lists the waiting messages, and takes none. */
    inbox: async () => (await call("inbox", {})).messages,
    /** Leases the waiting messages, and doesn't acknowledge them. */
    take,
    /** Leases the waiting messages, and acknowledges them. */
    async read(input: Input<"take"> = {}) {
      const messages = await take(input)
      await call("ack", { ids: messages.map(({ id }) => id) })
      return messages
    },
    show,
    /** The state of a request, such as "open" or "timed_out". */
    requestState: async (id: string) => (await show(id)).request?.state,
    /** The delivery state of a message by recipient, such as `{ tess: "read" }`. */
    states: async (id: string) => Object.fromEntries((await show(id)).deliveries.map(({ to, state }) => [to, state])),
  }
}

/** The text of each message. */
export function texts(messages: { text: string }[]) {
  return messages.map(({ text }) => text)
}

/** The delivery mode of a receipt by recipient, such as `{ tess: "wake" }`. */
export function modes({ deliveries }: { deliveries: { to: string; mode: string }[] }) {
  return Object.fromEntries(deliveries.map(({ to, mode }) => [to, mode]))
}

/**
 * The error of a call that the hub must refuse. The test fails if the call succeeds.
 *
 * @example
 * expect(await refusal(ralph.show("nothing"))).toMatchObject({ code: "not_found" })
 */
export async function refusal(call: Promise<unknown>) {
  const { code, message, hint } = await call.then(
    (result) => expect.unreachable(`the call was not refused: ${JSON.stringify(result)}`),
    (error) => error,
  )
  return { code, message, hint }
}
