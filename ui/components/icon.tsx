import type { ComponentProps, ReactNode } from "react"

// Strokes on a grid of 16.
const PATHS = {
  inbox:
    "M2 9l1.6-5.3a1 1 0 0 1 1-.7h6.8a1 1 0 0 1 1 .7L14 9v3a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1zm0 0h3.5l1 1.5h3l1-1.5H14",
  team: "M6 7.5a2.25 2.25 0 1 0 0-4.5 2.25 2.25 0 0 0 0 4.5zM1.75 13c.3-2 1.9-3.25 4.25-3.25S9.95 11 10.25 13M10.5 3.2a2.25 2.25 0 0 1 0 4.1M12.2 10.1c1.1.5 1.85 1.5 2.05 2.9",
  talk: "M3.5 2.75h9A1.5 1.5 0 0 1 14 4.25v5.5a1.5 1.5 0 0 1-1.5 1.5H8L5 13.75v-2.5H3.5A1.5 1.5 0 0 1 2 9.75v-5.5a1.5 1.5 0 0 1 1.5-1.5z",
  board:
    "M3.5 2.5h9a1 1 0 0 1 1 1v9a1 1 0 0 1-1 1h-9a1 1 0 0 1-1-1v-9a1 1 0 0 1 1-1zM5.5 5.25v4M8 5.25v2M10.5 5.25v5.5",
  pulse: "M1.5 8h3l2-5 3 10 2-5h3",
  search: "M7 11.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9zM10.25 10.25l3.5 3.5",
  close: "M4 4l8 8M12 4l-8 8",
  check: "M3 8.5l3.25 3.25L13 4.5",
  plus: "M8 3v10M3 8h10",
  back: "M10 3L5 8l5 5",
  down: "M8 3v10M4 9l4 4 4-4",
  send: "M8 13V3M4 7l4-4 4 4",
  reply: "M6 3.5L2.5 7 6 10.5M2.5 7H9a4.5 4.5 0 0 1 4.5 4.5v1",
  thread: "M2.5 4h11M5.5 8h8M5.5 12h8M2.5 7.5v5",
  hash: "M6.5 2.5l-1.5 11M11 2.5l-1.5 11M3 6h10.5M2.5 10H13",
  file: "M9 2H4.5a1 1 0 0 0-1 1v10a1 1 0 0 0 1 1h7a1 1 0 0 0 1-1V5.5zm0 0v3.5h3.5",
  link: "M9.5 2.5h4v4M13.5 2.5L7.5 8.5M11.5 9.5v3a1 1 0 0 1-1 1h-7a1 1 0 0 1-1-1v-7a1 1 0 0 1 1-1h3",
  commit: "M8 10.5a2.5 2.5 0 1 0 0-5 2.5 2.5 0 0 0 0 5zM1.5 8h4M10.5 8h4",
  route: "M2 8h4.5l3-4H14M6.5 8l3 4H14M12 2l2 2-2 2",
  bolt: "M8.75 1.75L3.5 9h4l-.25 5.25L12.5 7h-4z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M5 3.25v9.5L12.5 8z",
  moon: "M13.25 9.5A5.5 5.5 0 0 1 6.5 2.75a5.5 5.5 0 1 0 6.75 6.75z",
  lock: "M4 7.25h8a.75.75 0 0 1 .75.75v4.75a.75.75 0 0 1-.75.75H4a.75.75 0 0 1-.75-.75V8A.75.75 0 0 1 4 7.25zM5.25 7.25v-2a2.75 2.75 0 0 1 5.5 0v2",
  sliders:
    "M2 5h5.5M11 5h3M2 11h3M8.5 11H14M9.25 6.75a1.75 1.75 0 1 0 0-3.5 1.75 1.75 0 0 0 0 3.5zM6.75 12.75a1.75 1.75 0 1 0 0-3.5 1.75 1.75 0 0 0 0 3.5z",
  keyboard:
    "M2.5 3.75h11a1 1 0 0 1 1 1v6.5a1 1 0 0 1-1 1h-11a1 1 0 0 1-1-1v-6.5a1 1 0 0 1 1-1zM4.5 6.5h.01M6.83 6.5h.01M9.16 6.5h.01M11.5 6.5h.01M5.25 9.5h5.5",
}

export type IconName = keyof typeof PATHS

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}

export function IconButton({
  icon,
  label,
  ...rest
}: { icon: IconName; label: string } & ComponentProps<"button">): ReactNode {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  )
}
