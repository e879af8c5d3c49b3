import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { startCharacterTeam } from "../../../test/support/character.js"
import { openWindow } from "../../../test/support/windows.js"
import { BUILT_IN_VOICES, MOODS, OCCASIONS, voice } from "../../contract/settings/voice.js"
import { parseSettings } from "../../shared/local/parse-settings.js"
import { blankTeammate } from "../team/teammate.js"
import { lineFormatter, voicePrompt } from "./voice.js"
import { ira } from "./voices/ira.js"
import { plain } from "./voices/plain.js"
import { ralph } from "./voices/ralph.js"
import { tess } from "./voices/tess.js"

const VOICES = { plain, ralph, ira, tess }

async function memberWith(name) {
  const settings = await parseSettings(`members: { a: { voice: ${name} } }`, "earshot.yaml", () => "")
  return [settings, { ...blankTeammate(2, "a"), declared: settings.members.a }]
}

test.for(BUILT_IN_VOICES)("%s passes the check that a user's voice gets", (name) => {
  expect(voice.safeParse(VOICES[name]).error).toBeUndefined()
})

test.for(BUILT_IN_VOICES.flatMap((name) => MOODS.map((mood) => [name, mood])))(
  "the voice %s, when %s, fills in every placeholder, claims no results, and describes the mood in its prompt",
  async ([name, mood]) => {
    const [settings, member] = await memberWith(name)
    for (const [occasion, facts] of Object.entries(OCCASIONS)) {
      for (let turn = 0; turn < 6; turn++) {
        const line = lineFormatter(
          settings,
          member,
          mood,
          turn,
        )(occasion, Object.fromEntries(facts.map((fact) => [fact, `$&<${fact}>`])))
        for (const fact of facts) expect(line).toContain(`$&<${fact}>`)
        expect(line).not.toMatch(/[{}]|all green|all clear|on track|tests pass|no (issues|problems)/i)
        for (const phrase of VOICES[name].never) expect(line.toLowerCase()).not.toContain(phrase.toLowerCase())
        if (name !== "plain")
          expect(line).not.toBe(lineFormatter(...(await memberWith("plain")), mood, turn)(occasion, {}))
        // A question would make discipline take the next "ok" for an answer.
        if (occasion === "checkIn") expect(line).not.toContain("?")
      }
    }
    const prompt = voicePrompt(settings, member, mood)
    expect(prompt).toContain(VOICES[name].moods[mood])
    expect(prompt).toContain("never make it your subject")
    expect(prompt).not.toContain(mood)
    expect(prompt.length).toBeLessThan(500)
  },
)

test("a client gets the voice prompt at its start, and again only when the mood changes", async () => {
  const team = await startCharacterTeam("sqlite")
  const [window, voiceless] = [await openWindow(team, { name: "tess" }), await openWindow(team, { name: "ira" })]
  expect(window.greeting).toContain(tess.tone)
  expect(window.greeting).toContain(tess.moods.inspired)
  expect(voiceless.greeting).not.toContain("voice")
  expect(await window.told("prompt")).toBe("")

  await team.tess.call("report", { context: 0.8 })
  expect(await window.told("tool")).toMatch(new RegExp(`^Your voice: For now, ${tess.moods.focused}\\.[^\\n]*$`))
  expect(await window.told("tool")).toBe("")
  expect(await window.told("compacted")).toContain(tess.tone)
})

describe("a user's own voice", () => {
  const PIRATE =
    'Tone: a pirate\r\nstyle: loud\r\nmoods: { Burned-Out: mutter }\r\nlines:\r\n  success: "Arr, {Task}: {result}"\r\n'

  async function withVoiceFile(text) {
    const team = await startCharacterTeam("sqlite")
    const write = (content) => writeFileSync(join(team.root, "voices", "pirate.yaml"), content)
    mkdirSync(join(team.root, "voices"))
    write(text)
    team.editSettings("members: { ira: { voice: voices/pirate.yaml } }")
    await team.markOnline("ira")
    return { ...team, write, problem: () => team.hub.runtime.settingsProblem }
  }

  test("is used, falls back on the plain voice where it has no line, and is reloaded after an edit", async () => {
    const { ira, work, lines, write } = await withVoiceFile(Buffer.from(`\ufeff${PIRATE}`, "utf16le"))
    await work(ira, { complexity: "high" })
    await ira.call("report", { context: 0.75 })
    expect(await lines()).toEqual(['Arr, t1 "Check it": 12 pass.', expect.stringMatching(/^My energy is at/)])
    write(PIRATE.replace("a pirate", "a poet"))
    expect((await ira.call("me", {})).voicePrompt).toContain("a poet")
  })

  test.for([
    ["style: loud", "1: tone is missing"],
    [PIRATE.replace("{result}", "{outcome}"), "5: a line for success can't use {outcome}. It has {task} and {result}."],
    [PIRATE.replace(": {result}", ""), "5: a line for success must hold {result}."],
    [PIRATE.replace("success", "sucess"), '5: "sucess" is not a known field. Did you mean success?'],
    [PIRATE.replace("Burned-Out", "angry"), '3: "angry" is not a known field.'],
  ])("is refused with file, line and cause, until it is mended: %#", async ([text, cause]) => {
    const { problem, write, markOnline } = await withVoiceFile(text)
    expect(problem()).toContain(`pirate.yaml:${cause}`)
    write(PIRATE)
    await markOnline("ira")
    expect(problem()).toBeNull()
  })

  test.for([
    ["voice: tses", "Did you mean tess?"],
    ["voice: ../secret.yaml", "outside the team's folder"],
    ["voice: gone.yaml", "there is no such file"],
    ["buffer: IRA", "can't be its own buffer"],
  ])("%s is refused", async ([entry, cause]) => {
    const team = await startCharacterTeam("sqlite")
    team.editSettings(`members:\n  ira: { ${entry} }`)
    await team.markOnline("ira")
    expect(team.hub.runtime.settingsProblem).toMatch(/earshot.yaml:2: /)
    expect(team.hub.runtime.settingsProblem).toContain(cause)
  })
})
