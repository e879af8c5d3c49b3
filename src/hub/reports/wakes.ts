import type { reportOperations } from "../../contract/operations/reports.js"
import { query } from "../store/query.js"
import type { Handler } from "../team/context.js"

const countQuiet = query(({ selectFrom, team }) =>
  selectFrom("deliveries")
    .innerJoin("messages", (on) => on.on("messages.team", "=", team).onRef("messages.seq", "=", "deliveries.message"))
    .select((eb) => ["recipient", eb.fn.countAll<number>().as("count")])
    .where("mode", "!=", "wake")
    // The hub's own messages don't count as spared wakes, since without the hub they would not exist.
    .where("via", "!=", "hub")
    .groupBy("recipient"),
)

const selectPassedOver = query(({ selectFrom }) => selectFrom("passed_over").select(["member", "posts"]))

/** Counts the wakes that each agent was given and spared. This scans all mail, so it is not part of `status`. */
export const wakesHandler: Handler<typeof reportOperations.wakes> = {
  async run({ tx, roster }) {
    const spared = new Map((await tx.all(countQuiet)).map(({ recipient, count }) => [recipient, count]))
    for (const { member, posts } of await tx.all(selectPassedOver))
      spared.set(member, (spared.get(member) ?? 0) + posts)
    return { agents: roster.agents.map(({ id, name, wakes }) => ({ name, given: wakes, spared: spared.get(id) ?? 0 })) }
  },
}
