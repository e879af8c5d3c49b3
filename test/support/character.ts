import { startTeam } from "./team.js"

const CAST = `
members:
  ralph: { role: lead, voice: ralph }
  tess: { role: tester, voice: tess, buffer: quinn }
  ira: { role: operations }
  quinn: {}
`

/** A team in which tess has a buffer. `settings` are added to its members. */
export async function startCharacterTeam(dialect, settings = "") {
  const team = await startTeam(dialect, CAST + settings)
  return Object.assign(team, {
    quinn: team.as("quinn"),
    needs: async (name) => (await team.member(name)).needs,
    /** The member adds a task for itself, and finishes it. */
    async work(member, { times = 1, failed = false, ...task } = {}) {
      for (let done = 0; done < times; done++) {
        const { id } = await member.call("addTask", { title: "Check it", ...task })
        await member.call("finishTask", { id, result: "12 pass", failed })
      }
    },
    /** What the hub has told the human in the agents' names since it was last asked. */
    lines: async () =>
      (await team.human.read()).filter(({ via, from }) => via === "hub" && from !== "earshot").map(({ text }) => text),
    /** Each gives a sign of life. */
    async beThere(...names) {
      for (const name of names) await team.as(name).call("me", {})
    },
  })
}
