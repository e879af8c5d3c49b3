import { humanize } from "../lib/format.js"

interface Props<Value> {
  label: string
  options: readonly Value[]
  value: Value
  format?(option: Value): string
  onChange(option: NoInfer<Value>): void
}

export function SegmentedControl<Value extends string>(props: Props<Value>) {
  const { label, options, value, format = humanize, onChange } = props
  return (
    <fieldset className="segmented" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {format(option)}
        </button>
      ))}
    </fieldset>
  )
}
