import type { Receipt } from "../../contract/message.js"
import { describeReceipt } from "../../contract/wording/receipt.js"
import { printable } from "../../core/text.js"
import { style } from "../helpers/terminal.js"
import { deadlineTime } from "./time.js"

export function viewReceipt(receipt: Receipt): string {
  const lines = describeReceipt(receipt, (deadline) => `by ${deadlineTime(deadline)}`)
  return printable(lines.join("\n")).replace(receipt.id, style.bold(receipt.id))
}
