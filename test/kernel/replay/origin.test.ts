import { expect, it } from "vitest"
import { localizer, neutralizer } from "../../../src/kernel/replay/origin.ts"

it.each([
  ["http://127.0.0.1:4001/a", "https://shop.test:9/a"],
  ['"http:\\/\\/localhost:4001\\/a"', '"https:\\/\\/shop.test:9\\/a"'],
  ["?back=http%3A%2F%2F127.0.0.1%3A4001%2Fa", "?back=https%3A%2F%2Fshop.test%3A9%2Fa"],
  ["Host: 127.0.0.1:4001", "Host: shop.test:9"],
  ["http://127.0.0.1:40011 and 4001", "http://127.0.0.1:40011 and 4001"],
])("carries %s to another side", (text, expected) => {
  expect(localizer("https://shop.test:9")(neutralizer(["http://127.0.0.1:4001"])(text))).toBe(expected)
})

it("tells a side's own links from an https one that it does not serve, and from a copy of the neutral one", () => {
  const links = ["http://127.0.0.1:4001/", "https://127.0.0.1:4001/", "http://own-origin.invalid/"]
  expect(new Set(links.map(neutralizer(["http://127.0.0.1:4001"]))).size).toBe(3)
})

it("takes a host without a port for the origin only in a URL", () => {
  const neutral = neutralizer(["https://shop.test"])
  expect(neutral("https://shop.test/a me@shop.test https://shop.test.other/")).toBe(
    "http://own-origin.invalid/a me@shop.test https://shop.test.other/",
  )
})
