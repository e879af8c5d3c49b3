import { chmodSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { expect, test } from "vitest"
import { newRepository } from "../support/cli.js"
import { expectText, newContext } from "./support/browser.js"

test("the desktop's opener is given a private file that signs in, never the link itself", async () => {
  const repo = newRepository()
  chmodSync(repo.write("bin/xdg-open", '#!/bin/sh\necho "$@" > opened\n'), 0o755)
  await repo.withEnv({ BROWSER: "xdg-open", PATH: `${join(repo.path, "bin")}:${process.env.PATH}` }).run("ui")
  const file = readFileSync(join(repo.path, "opened"), "utf8").trim()
  expect([file, statSync(file).mode & 0o777]).toEqual([join(repo.path, ".git", "earshot", "sign-in.html"), 0o600])

  const { context, violations } = await newContext()
  const page = await context.newPage()
  await page.goto(pathToFileURL(file).href)
  await expectText(page.getByRole("heading", { level: 1 })).toBe("Needs you")
  // The context records every request that does not go to the hub.
  expect(violations.splice(0)).toEqual([pathToFileURL(file).href])
})
