// Opens the board of a team with 50 tasks, and that of one with 200 members and 5,000 tasks.
import { withTeam } from "../team.mjs"
import { fillLargeTeam, LARGE_TEAM } from "./large-team.mjs"
import { compareLoads } from "./loading.mjs"

const BOARD = { path: "/tasks", shown: { selector: ".task-card" } }

async function fillSmallTeam(team) {
  const ada = await team.clientOf("ada")
  for (let index = 0; index < 50; index++) {
    const { id } = await ada.call("addTask", { title: `Round the prices of shop ${index}` })
    if (index < 10) await ada.call("finishTask", { id, result: "Done, and the tests pass." })
    else if (index < 30) await ada.call("claimTask", { id })
  }
}

export function benchBoard(browser) {
  return withTeam({ settings: LARGE_TEAM }, async (large) => {
    await fillLargeTeam(large)
    return withTeam({ settings: "members: { ada: {} }" }, async (small) => {
      await fillSmallTeam(small)
      const pages = [
        { label: "50", link: small.earshot("ui").url, ...BOARD },
        { label: "5,000", link: large.earshot("ui").url, ...BOARD },
      ]
      return compareLoads(browser, { title: "The board, with 5,000 tasks", operation: "board", maxRatio: 1.5, pages })
    })
  })
}
