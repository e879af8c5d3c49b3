import { expect, test } from "vitest"
import { controlledCheck } from "../support/checks.js"
import { gitFolder } from "../support/git-folder.js"
import { button, expectText, openPage } from "./support/browser.js"
import { newTeam, TEAM } from "./support/team.js"

test("the board shows a task that is being checked, and a human can accept it unchecked", async () => {
  const check = controlledCheck()
  const { repo, human, ralph } = await newTeam(`${TEAM}worktrees: { check: ${check.command} }`)
  repo.git("worktree", "add", "../sam")
  const sam = repo.at("../sam").as("sam")
  await ralph.call("addTask", { title: "Fix the rounding", owner: "sam" })
  await sam.json("task", "claim")
  gitFolder(sam.path).commit("log")
  check.hold()
  await sam.json("task", "done", "t1", "--result", "It rounds down.")
  const page = await openPage(repo, "/tasks")
  const active = page.getByRole("region", { name: "Active", exact: true })
  await expectText(active).toMatch(/Checking.*Can't be checked, since worktrees.check is not trusted/)
  await human.call("trust", {})
  await expectText(active).toMatch(/Checking.*It rounds down/)

  await active.getByRole("link").click()
  await button(page, "Accept it unchecked").click()
  await button(page, "Accept it").click()
  await expect
    .poll(() => human.call("task", { id: "t1" }))
    .toMatchObject({ state: "done", result: "It rounds down.", check: { attempts: [{ outcome: "skipped" }] } })
})
