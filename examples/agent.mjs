// Run it in a repository, then: earshot ask counter "How many words is this?"
import { connect } from "earshot"

const me = await connect({ as: "counter", profile: "Counts the words of a request." })
for await (const message of me.inbox()) {
  if (!message.requiresResponse) continue
  const words = message.text.split(/\s+/).filter(Boolean).length
  await me.reply(message, `That is ${words} words.`, { data: { words } })
}
