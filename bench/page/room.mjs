// Opens a room of 100 messages and one of 100,000. Each room is in its own hub.
import { withTeam } from "../team.mjs"
import { compareLoads } from "./loading.mjs"

const AT_ONCE = 100
const TEAM = { settings: "members: [tess, ira]\n" }

async function filledRoom(team, size) {
  const tess = await team.clientOf("tess")
  const post = (number) => tess.send("general", `Run ${number} is **green**: \`npm test\`.`, { kind: "inform" })
  for (let sent = 0; sent < size; sent += AT_ONCE)
    await Promise.all(Array.from({ length: AT_ONCE }, (_, index) => post(sent + index + 1)))
  return {
    label: size.toLocaleString("en"),
    link: team.earshot("ui").url,
    path: "/conversations/room/general",
    shown: { selector: ".message:last-child", text: `Run ${size} is` },
  }
}

export function benchRoom(browser) {
  return withTeam(TEAM, (small) =>
    withTeam(TEAM, async (large) => {
      const pages = [await filledRoom(small, 100), await filledRoom(large, 100_000)]
      return compareLoads(browser, { title: "A room", operation: "conversation", maxRatio: 1.2, pages })
    }),
  )
}
