import { expect, test } from "vitest"
import { newRepository } from "../support/cli.js"

/** What bash offers for a tab at the end of this line. */
async function offered(folder, line: string) {
  const earshot = `earshot() { ${folder.command.map((word) => `'${word}'`).join(" ")} "$@"; }`
  const words = line.split(" ").map((word) => `'${word}'`)
  const tab = `COMP_WORDS=(${words.join(" ")}); COMP_CWORD=${words.length - 1}; _earshot; echo "\${COMPREPLY[*]}"`
  const script = `${earshot}\neval "$(earshot completion bash)"\n${tab}`
  return (await folder.startProgram("bash", "-c", script).ended).stdout.trim()
}

test("bash completes commands, options and their values, and names only if the hub runs", async () => {
  const repo = newRepository()
  expect(await offered(repo, "earshot sta")).toBe("status standup")
  expect(await offered(repo, "earshot task bl")).toBe("block")
  expect(await offered(repo, "earshot send tess --pri")).toBe("--priority")
  expect(await offered(repo, "earshot send tess --priority u")).toBe("urgent")
  expect([await offered(repo, "earshot send t"), repo.hubs()]).toEqual(["", []])
  await repo.json("status")
  expect(await offered(repo, "earshot send --kind request T")).toBe("tess")
  expect(await offered(repo, "earshot send g")).toBe("general")
  expect(await offered(repo, "earshot send tess t")).toBe("")
  expect((await repo.run("completion", "csh")).stderr).toContain("bash, zsh or fish")
})
