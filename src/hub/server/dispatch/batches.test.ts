import fc from "fast-check"
import { expect, test, vi } from "vitest"
import { interceptCommits, onEachDatabase } from "../../../../test/support/databases.js"
import { assertProperty, PROPERTY_TEST_OPTIONS } from "../../../../test/support/properties.js"
import { refusal, startTeam, texts } from "../../../../test/support/team.js"
import { EarshotError } from "../../../core/errors.js"
import { diskFull } from "../../../core/file-errors.js"
import { runCalls } from "../http/calls.js"

const NAMES = ["ralph", "tess", "ira"]

const sendAll = (team, as: string, inputs: object[]) =>
  runCalls(
    team.hub.dispatcher,
    inputs.map(({ key, ...input }) => ({ operation: "send", input, key })),
    { token: null, as, via: "api", hubUrl: "http://hub.test" },
  )

const withoutIds = (answers) => JSON.stringify(answers, null, 1).replace(/\b[b-z][b-df-hjkmnp-tv-xz2-9]{5}\b/g, "ID")

const send = fc.record({
  to: fc.constantFrom(...NAMES, "all", "nobody"),
  text: fc.constantFrom("The schema has changed.", "Thanks."),
  kind: fc.constantFrom("message", "request", "ingest", "gratitude", "disagreement"),
  priority: fc.constantFrom("low", "normal", "urgent"),
  key: fc.nat(60).map(String),
})

onEachDatabase((dialect) => {
  test(
    "lists of sends that share a commit give what the same sends give one at a time",
    PROPERTY_TEST_OPTIONS,
    async () => {
      const [together, apart] = [await startTeam(dialect), await startTeam(dialect)]
      const list = fc.tuple(fc.constantFrom(...NAMES), fc.array(send, { minLength: 1, maxLength: 6 }))
      const tables = ["deliveries order by recipient, message", "relationships order by member, other"]
      await assertProperty(12, fc.array(list, { minLength: 2, maxLength: 4 }), async (lists) => {
        const answers = (await Promise.all(lists.map(([as, inputs]) => sendAll(together, as, inputs)))).flat()
        const oneByOne = []
        for (const [as, inputs] of lists)
          for (const input of inputs) oneByOne.push(...(await sendAll(apart, as, [input])))
        expect(withoutIds(answers)).toBe(withoutIds(oneByOne))
        for (const table of tables)
          expect(await together.sql(`select * from ${table}`)).toEqual(await apart.sql(`select * from ${table}`))
        for (const team of [together, apart]) await team.as(lists[0][0]).read({ limit: 1000 })
      })
    },
  )

  test("a list of sends waits for the database no more often for being longer", async () => {
    const team = await startTeam(dialect)
    const { database } = team.hub
    const { write } = database
    const roundTrips = vi.fn()
    const counting = (connection) =>
      new Proxy(connection, {
        get: (_, name) =>
          typeof connection[name] === "function"
            ? (...args) => {
                if (name !== "pipeline") roundTrips()
                return connection[name](...args)
              }
            : connection[name],
      })
    database.write = (work) => write((connection) => work(counting(connection)))
    const countFor = async (length: number) => {
      roundTrips.mockClear()
      const inputs = Array.from({ length }, (_, at) => ({ to: "tess", text: "News.", key: `${length} ${at}` }))
      await sendAll(team, "ralph", inputs)
      return roundTrips.mock.calls.length
    }
    await countFor(2)
    expect(await countFor(64)).toBe(await countFor(4))
    expect(await team.tess.read({ limit: 1000 })).toHaveLength(70)
  })

  test("a blocked reader goes on waiting when the commit of its mail fails", async () => {
    const team = await startTeam(dialect)
    const reading = await team.begin(team.tess.take({ wait: true }))
    const mend = interceptCommits(team.hub.database, () => {
      mend()
      throw diskFull("/state")
    })
    expect((await refusal(team.ralph.send("tess", "Not stored."))).code).toBe("disk_full")
    expect(await reading.isBlocked()).toBe(true)
    await team.ralph.send("tess", "Stored.")
    expect(texts(await reading.result)).toEqual(["Stored."])
  })

  test("a blocked reader is told when the commit of its mail may or may not have happened", async () => {
    const team = await startTeam(dialect)
    const reading = await team.begin(team.tess.take({ wait: true }))
    const mend = interceptCommits(team.hub.database, () => {
      mend()
      throw new EarshotError("database_unavailable", "the connection broke.")
    })
    const errors = await Promise.all([team.ralph.send("tess", "Hello."), reading.result].map(refusal))
    expect(errors.map(({ code }) => code)).toEqual(["database_unavailable", "database_unavailable"])
  })

  test("a call past its token's rate limit stays refused when its batch is rerun", async () => {
    const team = await startTeam(dialect, "limits: { rate: 1, burst: 1 }\nmembers: [ralph, tess]")
    const guest = team.withToken(await team.tokenFor("ralph"))
    const { id } = await guest.send("tess", "Within the limit.")
    // An ack that mixes a good id with an unknown one is refused after a write.
    const calls = [guest.send("tess", "Past the limit."), team.tess.call("ack", { ids: [id, "bbbbbb"] })]
    expect((await Promise.all(calls.map(refusal))).map(({ code }) => code)).toEqual(["rate_limited", "not_found"])
    expect(texts(await team.tess.inbox())).toEqual(["Within the limit."])
  })
})
