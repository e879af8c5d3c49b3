type Area = "localStorage" | "sessionStorage"

// Web storage can be full or disabled. The page works without it, so these functions ignore errors.

export function readStorage<Value>(area: Area, key: string, fallback: Value): Value {
  try {
    return JSON.parse(window[area].getItem(key) ?? "null") ?? fallback
  } catch {
    return fallback
  }
}

export function writeStorage(area: Area, key: string, value: unknown): void {
  try {
    if (value === "") window[area].removeItem(key)
    else window[area].setItem(key, JSON.stringify(value))
  } catch {}
}
