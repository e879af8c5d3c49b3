// Measures the detector of bare acknowledgements on labelled messages, one {"text", "ack"} object per line.
import { readFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { buildSync } from "esbuild"

const [file] = process.argv.slice(2)
if (!file) {
  console.error("Usage: npm run bench:acks -- FILE.jsonl")
  process.exit(2)
}

const source = fileURLToPath(new URL("../src/hub/mail/acknowledgements.ts", import.meta.url))
const [bundle] = buildSync({ entryPoints: [source], bundle: true, format: "esm", write: false }).outputFiles
const { isBareAcknowledgement } = await import(`data:text/javascript,${encodeURIComponent(bundle.text)}`)

const lines = readFileSync(file, "utf8")
  .split("\n")
  .filter((line) => line.trim())
const rows = lines.map((line) => JSON.parse(line.trim()))
for (const [label, ack] of [
  ["acknowledgements caught", true],
  ["other messages taken for one", false],
]) {
  const all = rows.filter((row) => row.ack === ack)
  const caught = all.filter(({ text }) => isBareAcknowledgement(text, { couldAnswer: false })).length
  console.log(`${label}: ${caught} of ${all.length} (${Math.round((100 * caught) / all.length)}%)`)
}
