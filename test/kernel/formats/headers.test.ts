import { expect, it } from "vitest"
import { compared, observed } from "../../support/compare.ts"

const sending = (name: string, values: string | string[]) =>
  observed(
    {},
    "application/json",
    [values].flat().map((value) => [name, value]),
  )

it.each<[string, string | string[], string, boolean]>([
  ["Cache-Control", "max-age=0, private", "Private,max-age=0", true],
  ["Cache-Control", ["private", "max-age=0"], "max-age=0, private", true],
  ["Cache-Control", "max-age=0, private", "max-age=0, public", false],
  ["Cache-Control", "max-age=1, max-age=2", "max-age=2, max-age=1", false],
  ["Allow", "HEAD, GET", "GET,HEAD", true],
  ["Allow", "HEAD, GET", "GET", false],
  ["Vary", ["Accept-Encoding", "Origin, Cookie"], "cookie, origin", true],
  ["Content-Disposition", 'attachment; filename="a.csv"', "attachment;filename=a.csv", true],
  ["Content-Disposition", 'attachment; filename="a b.csv"', "attachment; filename=a b.csv", false],
  ["Content-Disposition", 'attachment; filename="a;b"', 'attachment; filename="a; b"', false],
  ["Link", ['</a>; rel="next"', '</b>; rel="last"'], "</a>;rel=next,</b>;rel=last", true],
  ["Link", '</a>; rel="next", </b>; rel="last"', '</a>; rel="last", </b>; rel="next"', false],
  ["Set-Cookie", "a=1; domain=.shop.test; path=/", "a=1; Path=/; Domain=shop.test", true],
  ["Set-Cookie", "a=1; Domain=shop.test", "a=1", false],
  ["X-Roles", "a, b", "b, a", false],
])("%s: %j against %j", (name, recorded, live, isSame) => {
  expect(compared(sending(name, recorded), sending(name, live)).length === 0).toBe(isSame)
})

it("compares the parameters of a content type, however they are written", () => {
  const count = (type: string) => compared(observed({}, 'application/json;v="2"'), observed({}, type)).length
  expect(["Application/JSON; charset=utf-8; V=2", "application/json; v=3", "application/json"].map(count)).toEqual([
    0, 1, 1,
  ])
})
