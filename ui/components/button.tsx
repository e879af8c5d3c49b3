import type { ComponentProps } from "react"
import { Link } from "../lib/router.js"
import { Icon, type IconName } from "./icon.js"

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "primary" | "danger"
}

export function Button({ variant, className = "", ...rest }: ButtonProps) {
  return <button type="button" className={`button ${variant ?? ""} ${className}`} {...rest} />
}

interface IconProps {
  icon: IconName
  /** The accessible name, which is also the tooltip. */
  label: string
}

export function IconButton({ icon, label, ...rest }: IconProps & ComponentProps<"button">) {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  )
}

export function IconLink({ icon, label, ...rest }: IconProps & ComponentProps<typeof Link>) {
  return (
    <Link className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </Link>
  )
}
