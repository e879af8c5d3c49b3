import { startTeam } from "./team.js"

export const TEAM = `
members:
  dana: { role: database, profile: "Postgres, slow queries, indexes and migrations.", buffer: sam }
  finn: { role: frontend, profile: "React, CSS, layout and the browser." }
  tess: { role: tester, profile: "Flaky tests, coverage and fixtures." }
  sam: {}
`

/** A team of four agents with profiles, all online. `settings` is YAML that is appended to `TEAM`. */
export async function startRoom(dialect, settings = "") {
  const team = await startTeam(dialect, TEAM + settings)
  const agents = { dana: team.as("dana"), finn: team.as("finn"), tess: team.as("tess"), sam: team.as("sam") }
  const markOnline = async (names = Object.keys(agents)) => {
    for (const name of names) await agents[name].call("me", {})
  }
  await markOnline()
  return Object.assign(team, agents, {
    markOnline,
    post: (text, rest = {}) => team.human.send("general", text, rest),
    explain: (id) => team.human.call("explainRoute", { id }),
    /** The names of the agents with unread mail. */
    async agentsWithMail() {
      const { members } = await team.human.call("status", {})
      return members.filter(({ human, unread }) => !human && unread > 0).map(({ name }) => name)
    },
  })
}
