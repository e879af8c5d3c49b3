import { useEffect } from "react"
import { reviewAttention } from "../lib/attention.js"

/** While this is mounted, the steady list around it counts as in use. */
export function Busy() {
  useEffect(() => {
    reviewAttention()
    return reviewAttention
  }, [])
  return <span data-busy hidden />
}
