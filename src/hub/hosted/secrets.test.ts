import { expect, test, vi } from "vitest"
import { redactSecrets } from "./secrets.js"

test("a key is redacted as it is, as a query has it, and as Basic authentication has it", () => {
  vi.stubEnv("AGENT_KEY", "ann:p+ss/word")
  const echoed = "ann:p+ss/word ?key=ann%3Ap%2Bss%2Fword Basic YW5uOnArc3Mvd29yZA=="
  expect(redactSecrets(echoed, { key: "AGENT_KEY" })).toBe("[$AGENT_KEY] ?key=[$AGENT_KEY] Basic [$AGENT_KEY]")
})
