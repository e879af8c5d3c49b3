// The only place that asks which system this is. These are functions since the web page, which has no `process`,
// shares modules that import this one.

export const isWindows = (): boolean => process.platform === "win32"
export const isMacos = (): boolean => process.platform === "darwin"
