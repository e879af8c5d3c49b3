/** Where a hub listens, and the token to call it with. */
export interface Endpoint {
  url: string
  token: string
  /** The socket and the process id are known only for a hub on this machine. */
  socket?: string
  pid?: number
}

export interface HttpRequest {
  method: "GET" | "POST"
  path: string
  headers?: Record<string, string>
  body?: string
  signal?: AbortSignal
}

export interface HttpResponse {
  status: number
  headers: Record<string, string | string[] | undefined>
  body: string
}

/** Rejects with Node's own error if no whole response arrives. */
export type Transport = (endpoint: Endpoint, request: HttpRequest) => Promise<HttpResponse>

export const AS_HEADER = "earshot-as"
export const CALLER_LOCATION_HEADER = "earshot-whereabouts"
export const VIA_HEADER = "earshot-via"
export const WARNING_HEADER = "earshot-warning"

export function headersFor({ token }: Endpoint, { headers, body = "" }: HttpRequest): Record<string, string> {
  return {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    "content-length": String(Buffer.byteLength(body)),
    ...headers,
  }
}
