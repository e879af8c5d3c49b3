import { describe, expect, inject, test } from "vitest"
import { operations } from "../../src/contract/operations.js"
import { validate } from "../../src/core/validate.js"
import { onEachDatabase } from "../support/databases.js"
import { oneTeam, twoTeams, worthlessSecrets } from "./scene.js"
import { STORY } from "./story.js"

const SLOW = { timeout: 180_000 }

test("the story has a step for every operation", () => {
  const missing = Object.keys(operations).filter((name) => !STORY.some(({ operation }) => operation === name))
  const advice =
    'add a step for each to test/access/story.ts, such as anyone("tess", "NAME", { its: "input" }) if guests may call it, else only("human", …)'
  expect(missing, advice).toEqual([])
})

/** Plays the story, and runs `attack` before each step with the routes to that step's operation. */
async function beforeEachStep(team, attack) {
  for (const step of STORY) {
    const input = step.input(team.known)
    expect(validate(operations[step.operation].input, input).problem, step.operation).toBeUndefined()
    await attack(step, team.front.waysTo(step.operation, input))
    await team.play(step)
  }
}

const outcomeOf = ({ error }) => error?.code ?? "done"

const RECORD_OF_A_REFUSAL = /"type":"message\.refused"|^teams/

async function whatTessHas({ front, secrets, human }) {
  const ask = (operation) => front.waysTo(operation, {}).calls(secrets.tess)
  const [inbox, { tasks }, { reservations }, me] = await Promise.all(["inbox", "tasks", "reservations", "me"].map(ask))
  const mail = await Promise.all(inbox.messages.map(({ id }) => human.states(id)))
  return { mail, tasks, reservations, activity: me.activity }
}

onEachDatabase((dialect) => {
  test("with no token, or one that is made up, revoked or expired, nothing is told or changed", SLOW, async () => {
    const team = await oneTeam(dialect)
    const secrets = await worthlessSecrets(team)
    await beforeEachStep(team, async ({ operation }, ways) => {
      const changes = await team.watchRows()
      for (const [way, call] of Object.entries(ways)) {
        for (const [what, secret] of Object.entries(secrets)) {
          const code = expect.stringMatching(way === "page" ? /^(unauthorized|forbidden)$/ : /^unauthorized$/)
          expect
            .soft(await call(secret), `${operation} by ${way} with ${what}`)
            .toEqual({ error: expect.objectContaining({ code }) })
        }
      }
      expect.soft(await changes(), operation).toEqual([])
    })
  })

  test("another agent's token is refused what isn't its own, and changes nothing of anyone else's", SLOW, async () => {
    const team = await oneTeam(dialect)
    await beforeEachStep(team, async ({ operation, forOthers }, ways) => {
      for (const [way, call] of forOthers === "untried" ? [] : Object.entries(ways)) {
        const [ira, what] = [await team.tokenFor("ira"), `${operation} by ${way}`]
        if (forOthers === "harmless" && way !== "page") {
          const before = await whatTessHas(team)
          await call(ira)
          expect.soft(await whatTessHas(team), what).toEqual(before)
        } else {
          const changes = await team.watchRows()
          expect
            .soft(outcomeOf(await call(ira)), what)
            .toMatch(/^(unauthorized|forbidden|not_found|unknown_name|conflict)$/)
          expect
            .soft(
              (await changes()).filter((row) => !RECORD_OF_A_REFUSAL.test(row)),
              what,
            )
            .toEqual([])
        }
      }
    })
  })

  test("not even a human's token reaches what is for the page or the hub's own machine", async () => {
    const team = await oneTeam(dialect)
    await team.play(STORY[0])
    const changes = await team.watchRows()
    const isClosed = (name) =>
      ["local", "page"].includes(operations[name].access) || /^(create|remove)Worktree$/.test(name)
    for (const { operation, input } of STORY.filter(({ operation }) => isClosed(operation))) {
      for (const [way, call] of Object.entries(team.front.waysTo(operation, input(team.known))))
        expect
          .soft(outcomeOf(await call(team.secrets.human)), `${operation} by ${way}`)
          .toMatch(/^(unauthorized|forbidden)$/)
    }
    expect(await changes()).toEqual([])
  })
})

describe.skipIf(!inject("postgres"))("two teams on one PostgreSQL", () => {
  // They play the story in step, so the same numbers stand for a member, a task or an event in both.
  test("neither changes a row of the other, or is told anything of it", SLOW, async () => {
    const { shop, bank } = await twoTeams()
    for (const step of STORY) {
      for (const [ours, theirs] of [
        [shop, bank],
        [bank, shop],
      ]) {
        const changes = await theirs.watchRows()
        const answer = JSON.stringify(await ours.play(step))
        expect.soft(await changes(), step.operation).toEqual([])
        const { events } = await theirs.human.call("audit", { limit: 1000 })
        const marks = [theirs.known.team, ...events.flatMap(({ hash, message }) => [hash, message ?? hash])]
        // Not in the middle of a word, where a token may have any letters.
        const told = marks.filter((mark) => answer.includes(mark) && new RegExp(`["\\s]${mark}`).test(answer))
        expect.soft(told, step.operation).toEqual([])
      }
    }
  })

  test("a human of another team can't reach anything by naming it", SLOW, async () => {
    const { shop, bank } = await twoTeams()
    await beforeEachStep(shop, async ({ operation, input }, ways) => {
      const given = JSON.stringify(input(shop.known))
      const namesMail = ["order", "question", "forward", "post"].some((name) => given.includes(shop.known[name]?.id))
      const secrets = {
        route: await bank.tokenFor("human"),
        calls: await bank.tokenFor("human"),
        page: bank.secrets.page,
      }
      const changes = await shop.watchRows()
      for (const [way, call] of Object.entries(ways)) {
        const answer = await call(secrets[way])
        if (namesMail || operation === "applySettings")
          expect.soft(outcomeOf(answer), `${operation} by ${way}`).toMatch(/^(not_found|forbidden|conflict)$/)
        expect.soft(JSON.stringify(answer), `${operation} by ${way}`).not.toContain("shopkeeper")
      }
      expect.soft(await changes(), operation).toEqual([])
    })
  })
})
