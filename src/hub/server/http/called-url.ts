/** The address as the caller wrote it, which behind a TLS proxy is not how the request arrives. */
export function calledUrl(request: Request): URL {
  const url = new URL(request.url)
  if (request.headers.get("x-forwarded-proto") === "https") url.protocol = "https:"
  return url
}
