import { expect, onTestFinished, test } from "vitest"
import * as z from "zod"
import { isPublic, isReadOnly } from "../../src/contract/operation.js"
import { operations } from "../../src/contract/operations.js"
import { validate } from "../../src/core/validate.js"
import { handlers } from "../../src/hub/server/dispatch/wiring.js"
import { oneTeam } from "./scene.js"

/** Adds an operation until the test ends, and calls it as a guest, as the page and with a human's token. */
async function outcomesWith(declared: object) {
  const entry = { summary: "Ping.", route: "GET /v1/ping", access: "member", input: z.object({}), ...declared }
  Object.assign(operations, { ping: entry })
  Object.assign(handlers, { ping: { run: async () => ({ pong: true }) } })
  onTestFinished(() => {
    for (const table of [operations, handlers]) delete table.ping
  })
  const { front, secrets } = await oneTeam("sqlite")
  const { route, calls, page } = front.waysTo("ping", {})
  const outcome = async (answer) => (await answer).error?.message ?? (await answer)
  return {
    guest: [await outcome(route(secrets.tess)), await outcome(calls(secrets.tess))],
    page: await outcome(page(secrets.page)),
    human: await outcome(route(secrets.human)),
  }
}

const DONE = { pong: true }
const NO_GUEST = "tess's token may not call ping."
const NO_PAGE = 'the page may not call "ping".'

test("an operation that declares nothing is refused to guests and the page", async () => {
  expect(await outcomesWith({})).toEqual({ guest: [NO_GUEST, NO_GUEST], page: NO_PAGE, human: DONE })
})

test("`guest` opens an operation to guests, and not to the page", async () => {
  expect(await outcomesWith({ guest: "open" })).toEqual({ guest: [DONE, DONE], page: NO_PAGE, human: DONE })
})

test("`page` opens an operation to the page, and not to guests", async () => {
  expect(await outcomesWith({ page: true })).toEqual({ guest: [NO_GUEST, NO_GUEST], page: DONE, human: DONE })
})

test("no operation declares `guest` where its `access` refuses guests anyway", () => {
  const contradicts = ({ access, guest }) => guest !== undefined && access !== "member" && access !== "remote"
  expect(Object.keys(operations).filter((name) => contradicts(operations[name]))).toEqual([])
})

test("every public write takes a `key`, which clients always send", () => {
  const refusesKey = ({ input }) =>
    validate(input, { key: "k" }).problem?.message.includes('"key" is not a known field')
  const lacksKey = (operation) => isPublic(operation) && !isReadOnly(operation) && refusesKey(operation)
  expect(refusesKey(operations.status)).toBe(true)
  expect(
    Object.keys(operations).filter((name) => lacksKey(operations[name])),
    "add `key` to the input",
  ).toEqual([])
})
