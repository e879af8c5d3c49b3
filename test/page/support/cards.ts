import { expect } from "vitest"

/** A card of the first view that still needs an answer, and one that has left the list but keeps its place. */
export const card = (page, text) => page.locator(".pending-card", { hasText: text })
export const pastCard = (page, text) => page.locator(".past-card", { hasText: text })

export const expectOrder = (page) =>
  expect.poll(() => page.locator(".pending-card").evaluateAll((cards) => cards.map((element) => element.ariaLabel)))

export const answerTo = (agent, { id }) => agent.call("answer", { id, wait: "20s" })
export const inboxOf = async (agent) => (await agent.call("inbox", {})).messages
export const stateOf = async (agent, { id }) => (await agent.call("show", { id })).request.state

export const message = (page, text) =>
  page.locator(".message", { has: page.locator(".message-body", { hasText: text }) })
export const composer = (page) => page.getByRole("textbox", { name: "Message" })

/** Waits until no control is refusing clicks and keys for having just appeared. */
export async function settled(page): Promise<void> {
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))))
  await expect.poll(() => page.locator("[data-unsettled]").count()).toBe(0)
}
