import { FastCheck as fc } from "effect"

export const SEEDED = { seed: 20_270_102, numRuns: 300 }

/** JSON as a tree whose numbers are exact: digits and a power of ten. */
export type Tree =
  | { leaf: string | boolean | null }
  | { digits: bigint; exponent: number }
  | { items: Tree[] }
  | { members: Array<[string, Tree]> }

const text = fc.oneof(
  fc.string({ maxLength: 6 }),
  fc.string({ unit: "binary", maxLength: 4 }),
  fc.constantFrom("__proto__", "a.b", ""),
)

export const { tree } = fc.letrec<{ tree: Tree }>((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4, depthSize: "small" },
    fc.record({ leaf: fc.oneof(text, fc.boolean(), fc.constant(null)) }),
    fc.record({
      digits: fc.bigInt({ min: -(10n ** 25n), max: 10n ** 25n }),
      exponent: fc.integer({ min: -30, max: 30 }),
    }),
    fc.record({ items: fc.array(tie("tree"), { maxLength: 4 }) }),
    fc.record({ members: fc.uniqueArray(fc.tuple(text, tie("tree")), { maxLength: 4, selector: ([key]) => key }) }),
  ),
}))

/** Endless choices, for `spell`. */
export const choices = fc.array(fc.nat(5), { minLength: 1, maxLength: 20 }).map((list) => {
  let at = 0
  return () => list[at++ % list.length]!
})

/** One of a tree's many spellings: white space, key order, escapes and number notation all vary. */
export function spell(node: Tree, choose: () => number = () => 0): string {
  const space = () => ["", "", " ", "\n", "\t", "\r\n "][choose()]!
  const quote = (value: string) =>
    choose() < 3
      ? JSON.stringify(value)
      : `"${value.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)}"`
  if ("leaf" in node) return typeof node.leaf === "string" ? quote(node.leaf) : String(node.leaf)
  if ("digits" in node) {
    const zeros = node.digits === 0n ? 0 : choose()
    return `${node.digits}${"0".repeat(zeros)}${choose() < 3 ? "" : ".00"}${choose() < 3 ? "e" : "E"}${node.exponent - zeros}`
  }
  if ("items" in node) return `[${space()}${node.items.map((item) => spell(item, choose) + space()).join(",")}]`
  const members = choose() < 3 ? node.members : node.members.toReversed()
  return `{${members.map(([key, value]) => `${space()}${quote(key)}${space()}:${spell(value, choose)}`).join(",")}${space()}}`
}

/** The tree with exactly one thing changed, added or removed somewhere in it. */
export function mutate(node: Tree, choose: () => number): Tree {
  if ("leaf" in node)
    return { leaf: typeof node.leaf === "string" ? `${node.leaf}\u200b` : node.leaf === null ? "null" : !node.leaf }
  if ("digits" in node) return { ...node, digits: node.digits + 1n }
  const size = "items" in node ? node.items.length : node.members.length
  const [how, at] = [size === 0 ? 0 : choose(), choose() % Math.max(size, 1)]
  if ("items" in node) {
    if (how < 2) return { items: how === 0 ? [...node.items, { leaf: null }] : node.items.toSpliced(at, 1) }
    return { items: node.items.with(at, mutate(node.items[at]!, choose)) }
  }
  if (how < 2)
    return {
      members: how === 0 ? [...node.members, node.members[at] ?? ["k", { leaf: null }]] : node.members.toSpliced(at, 1),
    }
  return { members: node.members.with(at, [node.members[at]![0], mutate(node.members[at]![1], choose)]) }
}
