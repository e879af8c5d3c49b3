import { startTeam } from "./team.js"

const MEMBERS = `
members:
  ralph: { role: lead, voice: ralph }
  tess: { role: tester, voice: tess, buffer: quinn }
  ira: { role: operations }
  quinn: {}
`

/** A team in which tess has a buffer. `settings` are added to its members. */
export async function startCharacterTeam(dialect, settings = "") {
  const team = await startTeam(dialect, MEMBERS + settings)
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
    /** The status lines that the human has got in agents' names since the last call. */
    lines: async () =>
      (await team.human.read()).filter(({ via, from }) => via === "hub" && from !== "earshot").map(({ text }) => text),
    /** Makes each member count as online. */
    async markOnline(...names) {
      for (const name of names) await team.as(name).call("me", {})
    },
  })
}
