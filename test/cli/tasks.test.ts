import { expect, test } from "vitest"
import { newRepository } from "../support/cli.js"

/** The output of a command that must succeed. */
async function outputOf(folder, ...args) {
  const { status, stdout, stderr } = await folder.run(...args)
  expect(status, stderr).toBe(0)
  return stdout.trimEnd()
}

test("a task goes through every subcommand", async () => {
  const repository = newRepository()
  const [ralph, tess, ira] = ["ralph", "tess", "ira"].map(
    (name) =>
      (...args) =>
        outputOf(repository.as(name), "task", ...args),
  )
  const all = []
  all.push(await ralph("list"))
  all.push(await ralph("add", "Parse", "--text", "Parse the config", "--owner", "ira", "--priority", "critical"))
  all.push(await ralph("add", "Review", "--reviews", "t1"))
  all.push(await ralph("add", "Ship", "--after", "t1", "--after", "t2", "--intent", "deploy"))
  all.push(await ralph("edit", "t3", "--title", "Release", "--after", ""))
  all.push(await ira("claim"))
  all.push(await ira("progress", "t1", "Lexer done"))
  all.push(await ira("block", "t1", "--why", "No access", "--affects", "tess,ralph"))
  all.push(await ralph("list"))
  all.push(await ralph("unblock", "1"))
  all.push(await ira("handoff", "t1", "tess", "Your turn", "--evidence", "12 tests pass"))
  expect(await repository.as("tess").run("task", "done", "t1")).toMatchObject({
    stderr: expect.stringContaining("without a result"),
  })
  all.push(await tess("done", "t1", "--result", "It parses", "--data", '{"files":2}'))
  all.push(await ira("done", "t2", "--result", "Tabs break it", "--verdict", "needs_iteration"))
  all.push(await ralph("cancel", "t3"))
  all.push(await ralph("show", "t1"))
  all.push(await ralph("list"))
  const masked = all
    .join("\n\n")
    .replace(/(?<=ira, )[^:\n]+(?=: Lexer)/, "lately")
    .replace(/^\w+(?= queued)/m, "ID")
  expect(masked).toMatchInlineSnapshot(`
    "No tasks. earshot task add TITLE adds one.

    t1  assigned  ira  Parse
    Assignment Rule: ira has been sent the task. It needs no message.
    ira is offline, not seen yet.

    t2  after t1  Review

    t3  after t1 and t2  Ship

    t3  open  Release
    t3 no longer waits for t1 and t2.

    t1 active, owner ira, from ralph, urgent priority
    │ Parse
    │ Parse the config

    t1  active  ira  Parse
    Reporting Rule: the note is on the task, and wakes nobody.

    t1  blocked  ira  Parse
    Told tess and ralph.

    t1  blocked   ira  urgent  Parse: No access
    t2  after t1               Review
    t3  open                   Release

    t1  active  ira  Parse

    t1  assigned  tess  Parse
    ID queued for tess (offline, not seen yet).

    t1  done  tess  Parse
    t2 can start now.
    Reporting Rule: the result is on the task. It needs no message.

    t2  needs_iteration  ira  Review
    The revision is t4, for tess.
    Reporting Rule: the result is on the task. It needs no message.

    t3  cancelled  Release

    t1 done, owner tess, from ralph, urgent priority
    │ Parse
    │ Parse the config
    │ Result: It parses
    │ Data: {"files":2}
    │ ira, lately: Lexer done

    t1  done             tess          Parse: It parses
    t2  needs_iteration  ira           Review: Tabs break it
    t3  cancelled                      Release
    t4  assigned         tess  urgent  Revise t1: Parse"
  `)
})

test("files are reserved from the current folder, refused to another, and released", async () => {
  const repository = newRepository()
  const [tess, ira] = [repository.as("tess"), repository.as("ira")]
  expect(await outputOf(tess.at("src"), "reserve", "*.ts", "--for", "10m")).toMatch(/^tess +src\/\*\.ts +until \S/)
  const refused = await ira.run("reserve", "src/new.ts")
  expect(refused.status).not.toBe(0)
  expect(refused.stderr).toMatch(/which tess has reserved until .*Ask tess/s)

  repository.git("worktree", "add", "--quiet", "../other")
  expect(await outputOf(ira.at("../other"), "reserve", "src/new.ts")).toMatch(/warning: .* which tess has reserved/)
  expect(await outputOf(tess, "release", "src")).toBe("Released src/*.ts.")
  expect(await outputOf(ira, "release")).toBe("Released src/new.ts.")
  expect(await outputOf(ira, "reserve")).toBe("Nothing is reserved.")
})
