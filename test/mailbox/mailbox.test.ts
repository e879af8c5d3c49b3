import fc from "fast-check"
import { expect, test } from "vitest"
import { onEachDatabase } from "../support/databases.js"
import { assertProperty, PROPERTY_TEST_OPTIONS } from "../support/properties.js"
import { startTeam } from "../support/team.js"
import { commands, expectSameStates, newPlayers } from "./commands.js"
import { LEASE, Mailboxes, stateOf } from "./model.js"

// These settings turn off whatever would send mail of its own, or change a message's mode.
const SETTINGS = `
character: false
discipline: false
triggers: false
limits: { chain: 0 }
timing: { lease: ${LEASE}ms }
`

onEachDatabase((dialect) => {
  test(
    "whatever senders, readers, time and restarts do, the mailbox agrees with a plain model",
    PROPERTY_TEST_OPTIONS,
    async () => {
      const team = await startTeam(dialect, SETTINGS)
      const reached = new Set()
      let runs = 0
      await assertProperty(dialect === "sqlite" ? 40 : 15, commands, async (steps) => {
        const [model, hub] = [new Mailboxes(), await newPlayers(team, runs++)]
        await fc.asyncModelRun(() => ({ model, real: hub }), steps)
        await expectSameStates(model, hub)
        for (const copy of model.copies) reached.add(stateOf(copy))
        for (const { request } of model.messages) if (request) reached.add(`request ${request.state}`)
      })
      expect(await team.human.call("verify", {})).toMatchObject({ ok: true })
      expect([...reached].sort(), "the states that the runs ended in").toEqual([
        "answered",
        "delivered",
        "queued",
        "read",
        "request answered",
        "request open",
        "request timed_out",
        "request withdrawn",
        "set_aside",
        "withdrawn",
      ])
    },
  )
})
