import { expect, test } from "vitest"
import { startStallTeam } from "../../../test/support/stalls.js"

// The orders in which real clients send their events.

const RETRY = { error: "APIError", errorKind: "rate_limit" }

test("a client's retries are a stall until the model answers", async () => {
  const { atWork, stallOf } = await startStallTeam("sqlite")
  const ada = await atWork("ada")
  await ada.hook("retrying", RETRY)
  expect(await stallOf("ada")).toMatchObject({ cause: "rate_limit" })
  await ada.hook("answering")
  expect(await stallOf("ada")).toBeNull()
})

test("a subagent's retry doesn't close a dialog, and one that comes late starts no turn", async () => {
  const { atWork, member } = await startStallTeam("sqlite")
  const ada = await atWork("ada")
  await ada.hook("dialog")
  await ada.hook("retrying", RETRY)
  expect(await member("ada")).toMatchObject({ state: "waiting", stall: { cause: "dialog" } })
  await ada.hook("halt")
  await ada.hook("retrying", RETRY)
  expect(await member("ada")).toMatchObject({ state: "idle", stall: null })
})

test("answers that begin and then break off use up the tries like any other failure", async () => {
  const { atWork, advance, mailFor } = await startStallTeam("sqlite")
  const ada = await atWork("ada")
  for (const wait of ["2s", "10s", "1m"]) {
    await ada.hook("retrying", { error: "APIError" })
    await ada.hook("answering")
    await ada.fail()
    await advance(wait)
    expect(await ada.wake()).toContain("cut short by an API error")
  }
  await ada.fail()
  await advance("2s")
  expect(await mailFor("lena")).toEqual([expect.stringContaining("4 turns in a row")])
})

test("a prompt that the client wrote itself is not a person's word, so its turn gets the reminder", async () => {
  const ada = await (await startStallTeam("sqlite")).atWork("ada")
  await ada.hook("stop", { hasBackgroundJob: true })
  await ada.hook("prompt", { isAutomatic: true })
  expect(await ada.told("stop")).toContain("t1 is still active")
})

test("a stop that comes after its turn was taken for over still reminds only once", async () => {
  const ada = await (await startStallTeam("sqlite")).atWork("ada")
  await ada.hook("halt")
  expect(await ada.told("stop")).toContain("t1 is still active")
  expect(await ada.told("stop")).toBe("")
})

test("of two dialogs in a row, the second is shown", async () => {
  const { atWork, stallOf } = await startStallTeam("sqlite")
  const ada = await atWork("ada")
  for (const text of ["make clean", "make all"]) await ada.hook("dialog", { dialog: { kind: "permission", text } })
  expect((await stallOf("ada")).detail).toContain("make all")
})

test("of the several ends that a client reports, the first counts", async () => {
  const { atWork, stallOf } = await startStallTeam("sqlite")
  const ada = await atWork("ada")
  await ada.hook("end", { wasQuit: true })
  await ada.hook("end", { wasQuit: false })
  expect((await stallOf("ada")).detail).toContain("was quit")
})
