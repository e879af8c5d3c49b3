import fc from "fast-check"
import { expect, test } from "vitest"
import { assertProperty, PROPERTY_TEST_OPTIONS } from "../../../test/support/properties.js"
import { AGENTS, type Outcome, STEPS, startPlay } from "../../../test/support/stall-play.js"

// The promise itself, for random histories. At the end of one, no agent does anything more than end its turns, so all
// that is left must come before the human. Nothing prompts the hub meanwhile, so it needs every one of its timers.

const anyStep = fc.record({
  step: fc.constantFrom(...Object.keys(STEPS)),
  who: fc.constantFrom(...AGENTS),
  other: fc.constantFrom(...AGENTS, "human"),
  pick: fc.nat(5),
})

/** The work that neither is before the human, nor waits for something that is. It knows only what a user can see. */
function lyingWork({ tasks, requests, members, pending }: Outcome): string[] {
  const isHumanAsked = requests.some(({ to }) => to === "human")

  function isMemberSeenTo(name: string, path: string[]): boolean {
    if (path.includes(name)) return false
    const { paused, stall } = members.find((member) => member.name === name)
    if (name === "human" || paused || (stall && isHumanAsked)) return true
    if (pending.some((item) => item.members?.includes(name) || (item.kind === "permission" && item.from === name)))
      return true
    return (
      requests.some(({ from, to }) => from === name && isMemberSeenTo(to, [...path, name])) ||
      tasks.some((task) => task.creator === name && task.owner !== name && isTaskSeenTo(task, [...path, name]))
    )
  }

  function isTaskSeenTo({ state, owner, after }, path: string[]): boolean {
    if (owner && isMemberSeenTo(owner, path)) return true
    if (state === "active") return false
    // Its decider has been told, and it is raised again only when the human has nothing else to get the team going.
    if (pending.length > 0 || (!owner && members.some(({ paused }) => paused))) return true
    return tasks.some((earlier) => after.includes(earlier.id) && isTaskSeenTo(earlier, path))
  }

  return [
    ...tasks.filter((task) => !isTaskSeenTo(task, [])),
    ...requests.filter(({ to }) => !isMemberSeenTo(to, [])),
  ].map((work) => JSON.stringify(work))
}

test(
  "whatever happens, work that has stopped comes before the human, and then all is quiet",
  PROPERTY_TEST_OPTIONS,
  () =>
    assertProperty(25, fc.array(anyStep, { minLength: 1, maxLength: 24, size: "max" }), async (steps) => {
      const play = await startPlay()
      try {
        for (const step of steps) await play.take(step)
        await play.settle()
        expect(lyingWork(await play.outcome())).toEqual([])

        const sent = await play.countMessages()
        await play.team.advance("2m")
        expect(await play.countMessages(), "messages, after all had settled").toBe(sent)

        await play.endAllWork()
        expect((await play.outcome()).members.filter(({ stall }) => stall)).toEqual([])
        expect([await play.team.listed(), await play.standingNotices()]).toEqual([[], []])
      } finally {
        await play.close()
      }
    }),
)
