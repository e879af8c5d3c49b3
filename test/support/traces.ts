import { readdirSync, readFileSync } from "node:fs"
import { teamTables } from "../../src/hub/store/catalogue.js"

// A word to look for needs a vowel other than a or e among its first five letters, so that no hash or id can hold it.

/** The tables in which a word stands, also in base64 or as the pieces that the router keeps. */
export async function placesOf(team, word: string) {
  const forms = [word, word.slice(0, 5), Buffer.from(word).toString("base64").slice(0, 8)]
  const found = []
  for (const { name } of await team.hub.database.read(teamTables)) {
    const all = JSON.stringify(await team.sql(`select * from ${name}`)).toLowerCase()
    if (forms.some((form) => all.includes(form.toLowerCase()))) found.push(name)
  }
  return found
}

/** Whether a word is still in the SQLite file or its journal, where deleted rows linger. */
export async function isInFiles(team, word: string) {
  const [{ file }] = await team.sql("select file from pragma_database_list")
  const folder = file.replace(/[^/]+$/, "")
  return readdirSync(folder).some((name) => readFileSync(folder + name).includes(word.slice(1)))
}
