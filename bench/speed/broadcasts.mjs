import { withTeam } from "../team.mjs"
import { medians, TEXT, timed, times } from "./measuring.mjs"

const teamOf = (size) => ({ members: times(size, (index) => `agent${index}`) })

async function broadcasting(team) {
  const sender = await team.clientOf("agent0")
  return () => timed(() => sender.send("all", TEXT))
}

export const broadcasts = () =>
  withTeam(teamOf(1000), (large) =>
    withTeam(teamOf(100), async (small) => {
      const measured = await medians(21, { ours: await broadcasting(large), theirs: await broadcasting(small) })
      return [{ name: "broadcast to 1,000 : to 100", ...measured, unit: "ms", maxRatio: 12 }]
    }),
  )
