import { gather } from "../value/gather.ts"
import { type Member, objectOf, Value } from "../value/value.ts"

const linesOf = (text: string): Value => Value.array(text.split("\n").map(Value.string), { lines: true })

/** A rule may name the whole text. Past that, a difference is looked for at `lines[n]`. */
export const textValue = (text: string): Value =>
  Value.leaf("string", text, { detail: () => objectOf([["lines", linesOf(text)]]) })

const TAG = /<(?:input|meta)\s[^<>]*>/gi
const CARRIES_STATE = /\stype\s*=\s*["']?hidden|^<meta.*\sname\s*=\s*["']?[\w-]*[cx]srf/is
const NAME = /\sname\s*=\s*["']?([^"'\s>]+)/i
const CONTENT = /(\s(?:value|content)\s*=\s*)(?:"([^"]*)"|'([^']*)')/i

/** Text, with the values of hidden inputs and CSRF meta tags lifted to `hidden.<name>`, where an `id` rule can name them. */
export const htmlValue = (html: string): Value =>
  Value.leaf("string", html, {
    detail: () => {
      const hidden: Array<Member> = []
      const rest = html.replace(TAG, (tag) => {
        const name = CARRIES_STATE.test(tag) ? NAME.exec(tag)?.[1] : undefined
        if (name === undefined) return tag
        return tag.replace(CONTENT, (_, lead: string, double?: string, single?: string) => {
          hidden.push([name, Value.string(double ?? single!)])
          return double === undefined ? `${lead}'…'` : `${lead}"…"`
        })
      })
      return objectOf([
        ["lines", linesOf(rest)],
        ["hidden", gather(hidden)],
      ])
    },
  })
