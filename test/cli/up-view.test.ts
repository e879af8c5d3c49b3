import { expect, test } from "vitest"
import { viewUp } from "../../src/cli/views/startup.js"

test("the way to mend a failure comes right behind it, and not behind another member's", () => {
  const failed = { role: null, client: "codex", state: "failed", tmuxSession: null }
  const shown = viewUp([
    { ...failed, name: "ada", detail: "has no set-up.", notes: ["Mend the set-up."] },
    { ...failed, name: "cy", detail: "has ended.", notes: [] },
  ])
  expect(shown).toContain("ada has no set-up.\nMend the set-up.\ncy has ended.\n\n")
})
