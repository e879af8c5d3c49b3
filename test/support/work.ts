import { startTeam } from "./team.js"

const FOUR_AGENTS = `
members:
  ralph: { role: lead }
  tess: { role: tester, groups: [qa] }
  ira: { role: operations }
  dev: { role: developer }
`

/** A team of four, with shorthands for the board. `settings` are added to its members. */
export async function startWorkTeam(dialect, settings = "") {
  const team = await startTeam(dialect, FOUR_AGENTS + settings)
  /** The mail that wakes this member now, with any quiet mail. Empty if the member would stay asleep. */
  const wake = async (member) => {
    const waiting = await team.begin(member.read({ wait: "1s" }))
    if (await waiting.isBlocked()) await team.clock.advance("1s")
    return waiting.result
  }
  return Object.assign(team, {
    dev: team.as("dev"),
    wake,
    /** Without the line on how to start and finish, with which every assignment ends. */
    wakeTexts: async (member) => (await wake(member)).map(({ text }) => text.replace(/\nStart with .*$/, "")),
    /** The lead adds a task. */
    add: (title, rest = {}) => team.ralph.call("addTask", { title, ...rest }),
    task: (id) => team.human.call("task", { id }),
    /** The member waits for mail, as an idle agent does. */
    idle: (member) => team.begin(member.read({ wait: "1h" })),
  })
}

export function claim(member, id) {
  return member.call("claimTask", { id })
}

export function finish(member, id, rest = {}) {
  return member.call("finishTask", { id, result: "It works.", ...rest })
}
