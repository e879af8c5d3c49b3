import { existsSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { sampled } from "../support/matrix.js"
import { CLIENT_NAMES, traitsOf } from "./harness/client.js"
import { heldReply } from "./harness/fixtures.js"
import { inOrder } from "./harness/model/script.js"
import { newTeam, play, WAKE_TEXT } from "./team.js"

describe.each(sampled(CLIENT_NAMES, 2))("%s", (name) => {
  test("is woken after Esc has interrupted a turn, and by mail in the instant that it goes idle", async () => {
    const team = await newTeam()
    const client = await team.open(name)

    client.model.script = inOrder({ shell: "echo begun" }, heldReply().step)
    await client.prompt("Think for ever")
    await client.waitForRequest("begun")
    await client.interrupt()
    await team.wake(client, "Are you still there?")

    const whileHeld = team.installed.holdHook("after", /"(Stop|AfterAgent|stop)"/)
    await client.prompt("Finish up")
    await whileHeld(() => team.send(name, "Just too late."))
    expect((await client.waitForRequest("| Just too late.")).latest).toMatch(WAKE_TEXT)
  })

  test("keeps a half-typed draft and an open dialog as they are when mail comes", async () => {
    const team = await newTeam()
    const client = await team.open(name, { permissions: "ask" })

    await client.type("half a thought")
    if (traitsOf(name).wakeWaitsForDraft) {
      const { id } = await team.send(name, "While you type.")
      // By the time that later mail has woken another window, this one has had its chance.
      await team.wake(await team.open(name, { permissions: "ask" }), "For the other window.", `${name}-2`)
      expect(await client.draft()).toBe("half a thought")
      expect(await team.stateOf(id)).toBe("queued")
      expect(await team.wakesOf(name)).toBe(0)
      const { requests } = await play(client, [], () => client.eraseDraft())
      expect(requests[0].latest).toContain("| While you type.")
      expect(requests[0].text).not.toContain("half a")
    } else {
      expect((await team.wake(client, "While you type.")).text).not.toContain("half a")
      expect(await client.draft()).toBe("half a thought")
      await client.eraseDraft()
    }

    const { requests } = await play(client, [{ shell: "touch approved" }], async () => {
      await client.prompt("Run it")
      await client.waitForDialog()
      await team.untilState(name, "waiting")
      const { deliveries } = await team.send(name, "While you decide.")
      expect(deliveries[0].absence).toMatch(/^waiting for the human at a permission dialog; try earshot peek \S+$/)
      expect((await team.earshot("status")).pending).toMatchObject([{ kind: "permission", from: name }])
      await client.waitForDialog()
      expect(existsSync(join(team.sandbox.repo, "approved"))).toBe(false)
      await client.approve()
    })
    expect(existsSync(join(team.sandbox.repo, "approved"))).toBe(true)
    expect(requests[1].latest).toContain("| While you decide.")
    expect(await team.wakesOf(name)).toBe(1)
    expect((await team.earshot("status")).pending).toEqual([])

    // Most clients run no hook when a dialog is refused.
    client.model.script = inOrder({ shell: "touch refused" })
    await client.prompt("Run another")
    await client.deny()
    await client.waitUntilIdle()
    await team.wake(client, "After your refusal.")
    expect(existsSync(join(team.sandbox.repo, "refused"))).toBe(false)
  })
})
