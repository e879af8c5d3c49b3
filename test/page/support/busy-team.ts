import { MINUTE } from "../../../src/core/duration.js"
import { newRepository } from "../../support/cli.js"
import { connectTeam, seedHistory, sendHookEvent, TEAM } from "./team.js"

// A fixture: a team in the middle of its day, with data for every part of every view.

const AREAS = ["api", "auth", "billing", "docs", "search", "mobile", "infra", "review"]
const CHORES = [
  "Update the price index",
  "Rotate the keys",
  "Trim the bundle",
  "Backfill old orders",
  "Fix the retries",
]

const REPORT = `# Slow checkout

The cart is priced **twice** for each request.

| Step | Median | Slowest |
| --- | --- | --- |
| Pricing | 180 ms | 940 ms |
| Tax | 12 ms | 31 ms |
`

export async function busyTeam(size: number) {
  const others = Array.from({ length: size - 4 }, (_, index) => `${AREAS[index % 8]}-${Math.floor(index / 8) + 1}`)
  const repo = newRepository(
    `${TEAM}${others.map((name) => `  ${name}: { role: developer }\n`).join("")}limits: { chain: 0 }\n`,
  )
  repo.write("cart.js", "export const discounted = (cents, share) => Math.round(cents * (1 - share))\n")
  repo.git("add", "cart.js")
  repo.git("commit", "--quiet", "--message", "Round discounted prices to whole cents")
  await seedHistory(repo, 60 * MINUTE, async (call, clock) => {
    await seedLargeTeam(call, others)
    await seedRoomQuestions(call)
    await seedRelease(call, clock)
  })
  const team = await connectTeam(repo)
  await seedOpenWork(team)
  return team
}

async function doTask(call, owner, task, ending = {}) {
  if ((await call(owner, "me", {})).state === "resting") return
  const { id } = await call("ralph", "addTask", { owner, ...task })
  const { messages } = await call(owner, "take", { wait: true })
  await call(owner, "ack", { ids: messages.map((message) => message.id) })
  await call(owner, "claimTask", { id })
  await call(owner, "finishTask", { id, result: "Done, and the tests pass.", ...ending })
}

async function seedLargeTeam(call, names) {
  for (const [index, name] of names.entries()) {
    const title = CHORES[index % CHORES.length]
    await doTask(call, name, { title, complexity: ["low", "medium", "high"][index % 3] })
    if (index % 4 === 0) await call(name, "claimTask", { id: (await call(name, "addTask", { title })).id })
    await call(name, "send", {
      to: index % 5 ? names[(index * 7 + 3) % names.length] : "ralph",
      text: `${title}: have a look?`,
    })
    const kind = index % 9 ? "gratitude" : "disagreement"
    for (let count = 0; count < (index % 3 ? 0 : 22); count++)
      await call(name, "send", { to: names[(index + 11) % names.length], kind, text: "About the last review." })
  }
}

async function seedRoomQuestions(call) {
  const questions = [
    ["Is the postgres replica still lagging?", "ira", "No. It caught up after the vacuum."],
    ["When is the next postgres vacuum?", "ira", "Tonight, with the backup."],
    ["How large is the postgres backup?", "ira", "41 GB."],
    ["Are the flaky tests in checkout fixed?", "tess", "Two of three. The last one depends on the time zone."],
  ]
  for (const [text, answerer, answer] of questions) {
    const { id, routing } = await call("human", "send", { to: "general", text })
    if (routing.responders.join() !== answerer) await call("human", "overrideRoute", { id, to: answerer })
    await call(answerer, "send", { replyTo: id, text: answer })
  }
}

async function seedRelease(call, clock) {
  const chores = [
    "Rotate the database keys",
    "Move the queue to the new cluster",
    "Restore last night's backup",
    "Patch the load balancers",
    "Drain the old region",
    "Rebuild the search index",
    "Cut over the payment gateway",
    "Renew the certificates",
  ]
  for (const [index, title] of chores.entries()) {
    await clock.advance("4m")
    await doTask(
      call,
      "ira",
      { title, complexity: "critical", intent: `step-${index}` },
      { result: "Done, with no downtime." },
    )
    if (index % 3 === 0)
      await doTask(
        call,
        "tess",
        { title: "Run the regression suite", complexity: "high" },
        { result: "212 passed, 0 failed." },
      )
    await call("ralph", "send", { to: "tess", kind: "gratitude", text: "Thanks for the quick verdict." })
    await call("tess", "send", { to: "ralph", kind: "gratitude", text: "Thanks for the clear plan." })
  }
  await doTask(
    call,
    "sam",
    { title: "Upgrade the tax library" },
    { failed: true, result: "Version 9 drops the Swiss rates." },
  )
  await call("sam", "send", { to: "tess", kind: "disagreement", text: "That test checks the mock, not the cart." })
  await call("ira", "send", { to: "sam", kind: "heads_up", text: "Staging is on the new cluster now." })
  await clock.advance("8m")
}

async function seedOpenWork(team) {
  const { human, ralph, tess, ira, sam } = team
  const fix = await ralph.call("addTask", {
    title: "Round discounted prices to whole cents",
    owner: "sam",
    priority: "high",
    text: "A 15% discount on `999` gives `849.15`. Prices must be **whole cents**.",
  })
  const review = await ralph.call("addTask", { title: "Test the fix", owner: "tess", reviews: fix.id })
  await ralph.call("addTask", { title: "Release 1.2.0", after: review.id, intent: "deploy" })
  await sam.call("claimTask", { id: fix.id })
  await sam.call("reserve", { patterns: ["src/cart", "test/cart/*.test.js"] })
  await sam.call("progressTask", { id: fix.id, text: "The rounding is in. Checking the tax lines." })
  const keys = await human.call("addTask", { title: "Switch to the live payment keys", owner: "ralph" })
  await ralph.call("blockTask", { id: keys.id, why: "Only you can open the vault." })

  const asked = await human.send("tess", "Why is the checkout test red?", { kind: "request" })
  await tess.reply(
    asked.id,
    "One of 213 fails, on rounding:\n\n```js\nassert.equal(discounted(999, 0.15), 849) // got 849.15\n```\n\nSam's fix is below. I'll verify it next.",
    { ref: "commit:HEAD" },
  )
  await sam.send("ralph", "Checkout is slow because the cart is priced twice.", { report: REPORT })
  await ralph.send("all", "The release freezes at 16:00.", { kind: "heads_up" })
  await ira.send("human", "The migration locks `orders` for about four minutes. When shall I run it?", {
    kind: "escalation",
    options: ["Tonight at 02:00", "Now"],
    recommend: "Tonight at 02:00",
  })
  await ralph.send("human", "Leave the tax upgrade out of 1.2.0, and ship the rounding fix today.", {
    kind: "proposal",
  })
  await tess.send("human", "Should a discount round down, or to the nearest cent?", {
    kind: "request",
    deadline: "45m",
  })
  await ralph.call("say", {
    text: "The fix is nearly in.",
    display: "- Rounding: **in review**\n- Tax upgrade: failed, see the [notes](https://example.org/tax)",
  })
  await human.send("general", "Which tests cover the discount?")
  await tess.call("report", { activity: "Running the checkout suite", context: 0.35 })
  await sendHookEvent(team, "sam", "start")
  await sendHookEvent(team, "sam", "dialog")
}
