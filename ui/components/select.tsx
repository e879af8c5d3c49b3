import type { ComponentProps, ReactNode } from "react"
import { PRIORITIES } from "../../src/contract/kinds.js"
import { useActiveMembers } from "../api/overview.js"
import { inWords } from "../lib/format.js"

export function OwnerSelect(props: ComponentProps<"select">): ReactNode {
  return (
    <select {...props}>
      <option value="">No owner</option>
      {useActiveMembers().map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  )
}

export function WordSelect({
  words = PRIORITIES,
  ...rest
}: { words?: readonly string[] } & ComponentProps<"select">): ReactNode {
  return (
    <select {...rest}>
      {words.map((word) => (
        <option key={word} value={word}>
          {inWords(word)}
        </option>
      ))}
    </select>
  )
}
