import "uplot/dist/uPlot.min.css"
import { useEffect } from "react"
import UPlot from "uplot"
import { DAY } from "../../../src/core/duration.js"
import { percent } from "../../../src/core/text.js"
import { useElementWidth } from "../../hooks/use-element-width.js"
import { darkModeStore } from "../../lib/preferences.js"
import { useStore } from "../../lib/store.js"

export type Point = [time: number, share: number]

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" })
const WEEKDAY = new Intl.DateTimeFormat(undefined, { weekday: "short" })

// A canvas can't use CSS variables, so the theme's colours are repeated here.
const COLOURS = {
  light: { line: "#5256d4", area: "#5256d41a", grid: "#ececef", text: "#62656d" },
  dark: { line: "#9ea2ff", area: "#9ea2ff1f", grid: "#27282d", text: "#9c9fa8" },
}

interface Props {
  points: Point[]
  /** The length of the time axis, in milliseconds. */
  span: number
  height: number
  onHover(share: number | null): void
}

export function LineChart({ points, span, height, onHover }: Props) {
  const [container, width] = useElementWidth()
  const colours = COLOURS[useStore(darkModeStore) ? "dark" : "light"]
  useEffect(() => {
    if (!container.current || width === 0) return
    const end = points.at(-1)?.[0] ?? Date.now()
    const axis = {
      stroke: colours.text,
      font: `11px ${getComputedStyle(container.current).fontFamily}`,
      ticks: { show: false },
    }
    const format = span > DAY ? WEEKDAY : CLOCK
    const plot = new UPlot(
      {
        width,
        height,
        ms: 1,
        padding: [10, 6, 0, 0],
        legend: { show: false },
        cursor: { y: false, drag: { x: false, y: false } },
        scales: { x: { range: [end - span, end] }, y: { range: [0, 1] } },
        axes: [
          {
            ...axis,
            size: 22,
            space: span > DAY ? width / 10 : 80,
            grid: { show: false },
            values: (_, times) => times.map((time) => format.format(time)),
          },
          {
            ...axis,
            size: 38,
            splits: [0, 0.5, 1],
            grid: { stroke: colours.grid, width: 1 },
            values: (_, shares) => shares.map(percent),
          },
        ],
        series: [{}, { stroke: colours.line, fill: colours.area, width: 1.5, points: { show: points.length === 1 } }],
        hooks: { setCursor: [({ cursor }) => onHover(points[cursor.idx ?? -1]?.[1] ?? null)] },
      },
      [points.map(([time]) => time), points.map(([, share]) => share)],
      container.current,
    )
    return () => plot.destroy()
  }, [container, width, height, points, span, colours, onHover])
  return <div ref={container} className="chart" style={{ height }} />
}
