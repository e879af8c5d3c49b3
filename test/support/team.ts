import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished } from "vitest"
import type { Caller } from "../../src/contract/operations.js"
import { openTeam } from "../../src/hub/server/teams/open-team.js"
import type { Dialect } from "../../src/hub/store/database.js"
import { createCaller } from "../../src/hub/team/gateway.js"
import { SettingsFile } from "../../src/shared/local/settings-file.js"
import { migratedDatabase } from "./databases.js"
import { ManualClock } from "./manual-clock.js"
import { temporaryFolder } from "./temporary-folder.js"

export const THREE_AGENTS = `
members:
  ralph: { role: lead }
  tess: { role: tester, groups: [qa] }
  ira: { role: operations }
`

/** A whole hub in this process, on a real database and a clock that the test moves. */
export async function startTeam(dialect: Dialect, settings = THREE_AGENTS) {
  const root = temporaryFolder()
  const settingsPath = join(root, "earshot.yaml")
  writeFileSync(settingsPath, settings)
  const clock = new ManualClock()
  const faults: object[] = []
  const log = { info() {}, error: (facts: object) => void faults.push(facts) }
  const open = await migratedDatabase(dialect)

  const start = async () => {
    const database = open()
    return {
      database,
      ...(await openTeam(database, "test", {
        settingsFile: new SettingsFile(settingsPath),
        dir: join(root, ".earshot"),
        clock,
        log,
      })),
    }
  }
  let hub = await start()
  let isRunning = true
  const stop = async () => {
    if (!isRunning) return
    isRunning = false
    await hub.dispatcher.close()
    await hub.database.close()
  }
  onTestFinished(async () => {
    await stop()
    expect(faults, "faults that the hub logged").toEqual([])
  })

  const speaking = (credentials: { token: string | null; as?: string }) =>
    testClient({
      call: (...args) =>
        createCaller(hub.dispatcher, { ...credentials, via: "api", hubUrl: "http://hub.test" }).call(...args),
    })

  /** The writer serves in order, so this comes after every call that has begun, and after what those set off. */
  const settle = async () => {
    for (let round = 0; round < 3; round++) await hub.runtime.parts.store.write(async () => {})
  }

  return {
    root,
    clock,
    faults,
    get hub() {
      return hub
    },
    as: (name: string) => speaking({ token: null, as: name }),
    withToken: (token: string, as?: string) => speaking({ token, as }),
    human: speaking({ token: null }),
    ralph: speaking({ token: null, as: "ralph" }),
    tess: speaking({ token: null, as: "tess" }),
    ira: speaking({ token: null, as: "ira" }),
    editSettings: (text: string | Uint8Array) => writeFileSync(settingsPath, text),
    /** Goes behind the hub's back. */
    sql: (statement: string) => hub.database.write((connection) => connection.query(statement)),
    /** Lets a call that may block get as far as it can. */
    async begin(result) {
      let isOver = false
      const end = () => {
        isOver = true
      }
      result.then(end, end)
      await settle()
      return { result, isBlocked: () => settle().then(() => !isOver) }
    },
    tokenFor: async (name: string) => (await speaking({ token: null }).call("createToken", { name })).token,
    member: async (name: string) =>
      (await speaking({ token: null }).call("status", {})).members.find((member) => member.name === name),
    pending: async () => (await speaking({ token: null }).call("status", {})).pending,
    async restart({ downFor = "0s" } = {}) {
      await stop()
      await clock.sleep(downFor)
      hub = await start()
      isRunning = true
    },
  }
}

export function testClient(caller: Caller) {
  const { call } = caller
  return {
    call,
    send: (to, text, rest = {}) => call("send", { to, text, ...rest }),
    reply: (replyTo, text, rest = {}) => call("send", { replyTo, text, ...rest }),
    request: (to, text, rest = {}) => call("send", { to, text, kind: "request", ...rest }),
    withdraw: (id) => call("withdraw", { id }),
    /** Takes, and doesn't confirm. */
    take: async (input = {}) => (await call("take", input)).messages,
    requestState: async (id) => (await call("show", { id })).request?.state,
    /** How far a message has got, by recipient. */
    states: async (id) =>
      Object.fromEntries((await call("show", { id })).deliveries.map(({ to, state }) => [to, state])),
    show: (id) => call("show", { id }),
    inbox: async () => (await call("inbox", {})).messages,
    /** Takes and confirms. */
    async read(input = {}) {
      const { messages } = await call("take", input)
      await call("ack", { ids: messages.map(({ id }) => id) })
      return messages
    },
  }
}

export function texts(messages) {
  return messages.map(({ text }) => text)
}

/** The mode of each delivery in a receipt, by recipient. */
export function modes({ deliveries }) {
  return Object.fromEntries(deliveries.map(({ to, mode }) => [to, mode]))
}

/** The failure of a call that must be refused. */
export async function refusal(call) {
  const { code, message, hint } = await call.then(
    (result) => expect.unreachable(`the call was not refused: ${JSON.stringify(result)}`),
    (error) => error,
  )
  return { code, message, hint }
}
