import type { ComponentProps } from "react"
import { humanize } from "../lib/format.js"

interface Props<Value> extends Omit<ComponentProps<"select">, "onChange"> {
  options: readonly Value[]
  /** Returns an option's label. */
  format?(option: NoInfer<Value>): string
  /** The label of an extra first option, whose value is the empty string. */
  emptyLabel?: string
  onChange?(value: NoInfer<Value>): void
}

export function Select<Value extends string>(props: Props<Value>) {
  const { options, format = humanize, emptyLabel, onChange, ...rest } = props
  return (
    <select onChange={({ target }) => onChange?.(target.value as Value)} {...rest}>
      {emptyLabel && <option value="">{emptyLabel}</option>}
      {options.map((option) => (
        <option key={option} value={option}>
          {format(option)}
        </option>
      ))}
    </select>
  )
}
