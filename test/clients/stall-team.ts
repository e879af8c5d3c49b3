import { expect } from "vitest"
import type { Client } from "./harness/client.js"
import { newTeam } from "./team.js"

export const REMINDER = "is still active, and your plain text reaches no teammate"
export const CLAIM = { mcp: "task", args: { action: "claim" } }
export const finish = (id: string) => ({ mcp: "task", args: { action: "done", id, text: "It works." } })

/** A team whose lead, `ralph`, gives out the work and so decides about its stalls. */
export async function newStallTeam() {
  const team = await newTeam()
  const stallOf = async ({ name }: Client) => (await team.member(name)).stall

  return Object.assign(team, {
    stallOf,
    assign: ({ name }: Client) => team.earshot("task", "add", "Paint the shed", "--owner", name, "--as", "ralph"),

    untilStall: (client: Client, cause: string, detail = "") =>
      client.waitFor(`to have the stall ${cause} ${detail}`, async () => {
        const stall = await stallOf(client)
        return stall?.cause === cause && stall.detail.includes(detail) && stall
      }),

    /** The stall's item on the needs-you list, once it has this text. */
    untilListed: (client: Client, text: string) =>
      client.waitFor(`to need the human, with "${text}"`, async () =>
        (await team.earshot("status")).pending.find((item) => JSON.stringify(item).includes(text)),
      ),

    /** What ralph is told about the work. He must be waiting for mail to count as being there. */
    async toldToRalph(work: () => Promise<unknown>): Promise<string> {
      await team.earshot("read", "--as", "ralph")
      const told = team.earshot("wait", "--timeout", "2m", "--as", "ralph")
      await team.untilState("ralph", "idle")
      await work()
      return (await told).messages.map(({ text }) => text).join("\n")
    },

    async expectNoStall(client: Client) {
      await team.untilState(client.name, "idle")
      expect(await stallOf(client)).toBeNull()
      expect((await team.earshot("status")).pending).toEqual([])
    },
  })
}
