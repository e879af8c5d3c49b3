import { expect, test } from "vitest"
import { onEachDatabase } from "../../../../test/support/databases.js"
import { startTeam, texts } from "../../../../test/support/team.js"
import { createCaller } from "../../team/gateway.js"

onEachDatabase((dialect) => {
  test.for([
    ["ralph", { between: ["tess", "ralph"] }, { member: "tess", with: "ralph" }],
    ["general", { room: "general" }, { member: "general" }],
    ["all", {}, {}],
  ] as const)("a message to %s has its neighbours in %j, up to 25 of them newer", async ([to, place, filter]) => {
    const team = await startTeam(dialect)
    const as = (token, purpose) => createCaller(team.hub.dispatcher, { token, purpose, via: "page", hubUrl: "" })
    const code = new URL((await team.human.call("signInLink", {})).url).searchParams.get("code")
    const page = as((await as(code, "sign_in").call("signIn", { code })).cookie, "page")
    const send = (text) => team.tess.send(to, text, { kind: "heads_up" })
    const { id } = await send("The hit")
    for (let count = 1; count <= 25; count++) await send(`Later ${count}`)
    expect(await page.call("neighbours", { id })).toEqual({ id, ...place, cursor: null })

    await send("One too many")
    const { cursor } = await page.call("neighbours", { id })
    const shown = texts((await page.call("conversation", { ...filter, cursor })).entries)
    expect([shown[0], shown[25]]).toEqual(["Later 25", "The hit"])
  })
})
