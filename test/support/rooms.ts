import { startTeam } from "./team.js"

export const TEAM = `
members:
  dana: { role: database, profile: "Postgres, slow queries, indexes and migrations.", buffer: sam }
  finn: { role: frontend, profile: "React, CSS, layout and the browser." }
  tess: { role: tester, profile: "Flaky tests, coverage and fixtures." }
  sam: {}
`

/** Four agents with profiles, all of them there. `settings` are added to its members. */
export async function startRoom(dialect, settings = "") {
  const team = await startTeam(dialect, TEAM + settings)
  const agents = { dana: team.as("dana"), finn: team.as("finn"), tess: team.as("tess"), sam: team.as("sam") }
  const beThere = async (names = Object.keys(agents)) => {
    for (const name of names) await agents[name].call("me", {})
  }
  await beThere()
  return Object.assign(team, agents, {
    beThere,
    post: (text, rest = {}) => team.human.send("general", text, rest),
    explain: (id) => team.human.call("explainRoute", { id }),
    /** The agents that have anything in their inbox. */
    async withMail() {
      const { members } = await team.human.call("status", {})
      return members.filter(({ human, unread }) => !human && unread > 0).map(({ name }) => name)
    },
  })
}
