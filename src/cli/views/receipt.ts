import { printable } from "../../core/text.js"
import type { Receipt } from "../../mail/message.schema.js"
import { describeReceipt } from "../../mail/receipt-wording.js"
import { style } from "../terminal.js"
import { deadlineTime } from "./time.js"

export function viewReceipt(receipt: Receipt): string {
  const lines = describeReceipt(receipt, (deadline) => `by ${deadlineTime(deadline)}`)
  return printable(lines.join("\n")).replace(receipt.id, style.bold(receipt.id))
}
