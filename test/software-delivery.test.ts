import { readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { onEachDatabase } from "./support/databases.js"
import { modes, startTeam } from "./support/team.js"

// Checks that the rules in examples/software-delivery.yaml do what the example says.

const SETTINGS = readFileSync(new URL("../examples/software-delivery.yaml", import.meta.url), "utf8")

onEachDatabase((dialect) => {
  test("a changed requirement wakes the test manager alone, even as a quiet broadcast", async () => {
    const { as } = await startTeam(dialect, SETTINGS)
    const woken = async (text, to = "all") =>
      (await as("analyst").send(to, text, { kind: "heads_up" })).deliveries
        .filter(({ mode }) => mode === "wake")
        .map(({ to }) => to)
    for (const text of [
      "Requirement R-12 has changed: exports must be CSV.",
      "REQUIREMENTS UPDATE: guests can check out",
      "The customer revised the acceptance criteria for search.",
      "New requirement: sessions end after 15 minutes.",
      "We dropped the offline requirement.",
      "requirement_changed",
    ])
      expect(await woken(text), text).toEqual(["test-manager"])
    expect(await woken("I changed a requirement.", "developer")).toEqual(["test-manager"])
    for (const text of [
      "All requirements are met.",
      "The requirements are unchanged.",
      "I changed the colour of the button.",
      "This change requires a restart.",
      "The dropdown meets the address requirement.",
    ])
      expect(await woken(text), text).toEqual([])
  })

  test("talk of GDPR or personal data is tagged, kept, and listed by its tag", async () => {
    const { as, human } = await startTeam(dialect, SETTINGS)
    const send = (body) => as("developer").call("send", { to: "architect", ...body })
    const kept = []
    for (const body of [
      { text: "Is this GDPR-compliant?" },
      { text: "The log holds personal\ndata of customers." },
      { subject: "PII in the crash reports" },
      { data: { table: "users", personal_data: true } },
      { text: "A data subject asked for erasure.", kind: "ingest" },
    ]) {
      const { id } = await send(body)
      expect(await human.show(id), JSON.stringify(body)).toMatchObject({ tags: ["gdpr"], retained: true })
      kept.push(id)
    }
    for (const text of ["My personal view: the data model is fine.", "I use a personal database for trials."])
      expect(await human.show((await send({ text })).id), text).not.toHaveProperty("retained")
    expect((await human.call("audit", { tag: "gdpr" })).events.map(({ message }) => message)).toEqual(kept)
  })

  test("the architect and the developer are copied on changes to an external API", async () => {
    const { as } = await startTeam(dialect, SETTINGS)
    const reached = async (text, from = "analyst") => modes(await as(from).send("human", text))
    for (const text of [
      "The external API changes on Monday.",
      "Breaking: the public API returns cents.",
      "Two third-party APIs are deprecated.",
      "We renamed a field in the partner API.",
    ])
      expect(await reached(text), text).toEqual({ human: "wake", architect: "quiet", developer: "quiet" })
    expect(await reached("I updated the external API.", "developer")).toEqual({ human: "wake", architect: "quiet" })
    for (const text of [
      "The external API is slow today.",
      "I changed an internal API.",
      "The external auditor changed the date.",
      "The public API is unchanged.",
    ])
      expect(await reached(text), text).toEqual({ human: "wake" })
  })

  test("nothing from the security agent is below high priority", async () => {
    const { as, human } = await startTeam(dialect, SETTINGS)
    const priorityOf = async (from, rest) =>
      (await human.show((await as(from).send("developer", "About security", rest)).id)).priority
    for (const rest of [{}, { priority: "low" }, { kind: "gratitude" }, { kind: "ingest" }])
      expect(await priorityOf("security", rest), JSON.stringify(rest)).toBe("high")
    expect(await priorityOf("security", { priority: "urgent" })).toBe("urgent")
    expect(await priorityOf("architect", {})).toBe("normal")
  })
})
