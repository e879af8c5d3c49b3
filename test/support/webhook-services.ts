// What the services behind webhooks refuse, and how they say so. Each gives the answer to one request.

const isWithin = (text, longest) => typeof text === "string" && text.length > 0 && text.length <= longest

export const WEBHOOK_SERVICES = {
  slack({ body: { text, blocks = [] } }) {
    if (!text && blocks.length === 0) return { status: 400, text: "no_text" }
    const isValid = (block) =>
      (block.elements ?? [block.text]).every(({ text }) => isWithin(text, block.type === "header" ? 150 : 3000))
    return blocks.every(isValid) ? { text: "ok" } : { status: 400, text: "invalid_blocks" }
  },

  /** `outcome` is what would become of the message, which Discord tells only a caller that waits. */
  discord({ url, body: { content } }, outcome = { json: { id: "1" } }) {
    if (!isWithin(content, 2000)) return { status: 400, json: { code: 50035, message: "Invalid Form Body" } }
    return /[?&]wait=true\b/.test(url) ? outcome : { status: 204, text: "" }
  },

  ntfy({ url, body: { topic, message } }) {
    if (url !== "/" || !/^[-\w]{1,64}$/.test(topic)) return { status: 400, json: { code: 40009, http: 400 } }
    return Buffer.byteLength(message) > 4096 ? { status: 413, json: { code: 41301, http: 413 } } : {}
  },
}
