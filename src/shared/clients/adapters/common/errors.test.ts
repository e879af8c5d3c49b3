import { expect, test } from "vitest"
import { classifyApiError, resetTimeIn } from "./errors.js"

const NO_STATUS = Number.NaN

test.for([
  [429, "Rate limit reached for requests.", "rate_limit"],
  [429, "You exceeded your current quota, please check your plan and billing details.", "rate_limit"],
  [429, '{"error":{"code":"insufficient_quota"}}', "account"],
  [401, "Nope", "account"],
  [400, "API key not valid. Please pass a valid API key.", "account"],
  [400, "Your credit balance is too low to access the Anthropic API.", "account"],
  [400, "Request contains an invalid argument.", "service"],
  [500, "The billing service is down.", "service"],
  [503, "The quota service is down.", "service"],
  [NO_STATUS, "Free usage exceeded, subscribe to Go", "rate_limit"],
  [NO_STATUS, "Provider is overloaded", "service"],
] as const)("%s %s is a failure of the kind %s", ([status, text, kind]) => {
  expect(classifyApiError(status, text)).toBe(kind)
})

test.for([
  ["You've hit your 5-hour limit · resets 3:29pm (UTC)", new Date(2030, 11, 30, 15, 30)],
  ["resets 12am (Europe/Berlin)", new Date(2030, 11, 31, 0, 1)],
  ["resets 9am", new Date(2030, 11, 31, 9, 1)],
  ["resets 1:58pm", new Date(2030, 11, 30, 13, 59)],
  ["resets Jan 2, 12:30pm", new Date(2031, 0, 2, 12, 31)],
  ["resets Dec 31 at 8am", new Date(2030, 11, 31, 8, 1)],
  ["Request rejected (429)", undefined],
] as const)("at two in the afternoon, the reset in %s", ([text, time]) => {
  expect(resetTimeIn(text, new Date(2030, 11, 30, 14).getTime())).toBe(time?.getTime())
})
