import { startTeam, texts } from "./team.js"
import { advanceClock, eventsOf, openWindow } from "./windows.js"

const TEAM = `
members:
  lena: { role: lead }
  ada: {}
  bob: {}
  cy: {}
`

/** A lead and three workers, for tests of stalls. Windows are opened as the test needs them, and it plays their hooks. */
export async function startStallTeam(dialect, settings = "") {
  const team = await startTeam(dialect, TEAM + settings)
  const advance = (time: string) => advanceClock(team, time)

  async function open(name: string, options = {}) {
    const window = await openWindow(team, { name, ...options })
    return Object.assign(window, {
      as: team.as(name),
      /** The turn that a wake starts. Returns what the model is told. */
      wake: () => window.told("prompt", { isWake: true }),
      /** Ends the turn, and ignores a reminder. */
      async stop(lastText = "") {
        if (await window.told("stop", { lastText })) await window.hook("stop", { lastText })
      },
      fail: (error = "server_error", rest = {}) => window.hook("halt", { error, ...rest }),
    })
  }

  const lead = await open("lena")
  // The lead has had a turn that mail began, so no person is thought to be at its window.
  await team.human.send("lena", "Good morning.")
  await lead.wake()
  await lead.stop()

  return Object.assign(team, {
    advance,
    open,
    lead,
    /** A worker in the middle of a turn, with a task that it was given and has claimed. */
    async atWork(name: string, { from = lead.as, ...options } = {}) {
      const window = await open(name, options)
      const { id } = await from.call("addTask", { title: `Work for ${name}`, owner: name })
      await window.wake()
      await window.as.call("claimTask", { id })
      return window
    },
    stallOf: async (name: string) => (await team.member(name)).stall,
    /** The texts that wait for a member. */
    mailFor: async (name: string) => texts(await team.as(name).inbox()),
    /** The stalls on the needs-you list. */
    listed: async () => (await team.pending()).filter(({ kind }) => kind === "stall"),
    wakesOf: async (name: string) => (await eventsOf(team, "wake.sent")).filter(({ data }) => data.to === name).length,
  })
}
