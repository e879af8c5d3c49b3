import { expect, test } from "vitest"
import { proxyFor } from "./proxy-for.js"

const proxyOf = (target, env) => proxyFor(new URL(target), env)?.url.href ?? null

test.for([
  ["https://a.test", { HTTPS_PROXY: "http://s:1", HTTP_PROXY: "http://p:1" }, "http://s:1/"],
  ["http://a.test", { HTTPS_PROXY: "http://s:1", HTTP_PROXY: "http://p:1" }, "http://p:1/"],
  ["https://a.test", { https_proxy: "lower:1", HTTPS_PROXY: "upper:1" }, "http://lower:1/"],
  ["https://a.test", { https_proxy: "", HTTPS_PROXY: " https://upper:1 " }, "https://upper:1/"],
  ["https://a.test", { http_proxy: "http://p:1" }, "http://p:1/"],
  ["http://a.test", { HTTPS_PROXY: "http://s:1" }, null],
  ["https://a.test", {}, null],
])("%s with %j goes through %s", ([target, env, expected]) => {
  expect(proxyOf(target, env)).toBe(expected)
})

test.for([
  ["", ["localhost:1", "app.localhost", "127.1.2.3", "[::1]:1", "[::ffff:127.0.0.1]", "0.0.0.0"], ["localhost.test"]],
  ["*", ["a.test", "192.0.2.1"], []],
  ["Corp.test", ["corp.test", "hub.corp.test", "corp.test."], ["notcorp.test", "corp.test.example"]],
  [".a.test, *.b.test", ["a.test", "x.a.test", "x.b.test"], ["c.test"]],
  ["a.test:8443 b.test:443", ["a.test:8443", "b.test"], ["a.test", "b.test:8443"]],
  ["192.0.2.0/25,198.51.100.7,2.1", ["192.0.2.127", "198.51.100.7"], ["192.0.2.128", "203.0.2.1"]],
  ["2001:db8::/48,[2001:db8:1::1]:443", ["[2001:db8::5]", "[2001:db8:1::1]"], ["[2001:db8:1::2]"]],
  [",,.,192.0.2.0/99,/", [], ["a.test", "192.0.2.1"]],
])("with NO_PROXY=%j, %j go past the proxy and %j through it", ([exceptions, past, through]) => {
  for (const name of ["NO_PROXY", "no_proxy"]) {
    const env = { HTTPS_PROXY: "http://proxy:1", [name]: exceptions }
    expect([...past, ...through].filter((host) => proxyOf(`https://${host}`, env))).toEqual(through)
  }
})
