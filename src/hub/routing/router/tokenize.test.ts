import { expect, test } from "vitest"
import { tokenize } from "./tokenize.js"

const stems = (text) => tokenize(text).map(({ stem }) => stem)

test.for([
  ["deploy deploys deployed deploying deployment", "deploy"],
  ["test tests tester testing", "test"],
  ["query queries queried", "query"],
  ["migrate migrated migration", "migrat"],
  ["run runs running", "run"],
  ["cache caches caching", "cach"],
  ["status", "status"],
  ["4455", "445"],
])("%j has the stem %j, which stored digests are keyed by", ([words, stem]) => {
  expect(new Set(stems(words))).toEqual(new Set([stem]))
})
