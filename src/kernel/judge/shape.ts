import {
  after,
  endOf,
  leadOf,
  OPEN_ARRAY,
  OPEN_OBJECT,
  startOf,
  STEP,
  stringOf,
  type Tape,
} from "../value/json-tape.ts"
import { isContainer, type Value } from "../value/value.ts"

/** An object with more keys than this is a map, and its further keys are data rather than fields. */
const MOST_KEYS = 512

/** The union of the structures seen so far, which tells quickly that a value holds no new field. */
export class Shape {
  /** For the shape of a whole route: how many fixtures it has. */
  fixtures = 0
  private isLeaf = false
  private element: Shape | undefined
  private readonly members = new Map<string, Shape>()
  private readonly keys: Array<string> = []
  private readonly shapes: Array<Shape> = []

  /** True the first time that a leaf stands here. */
  claimLeaf(): boolean {
    return !this.isLeaf && (this.isLeaf = true)
  }

  /** The shape under a key, or of any element; undefined once there are too many. */
  grow(key: string | undefined): Shape | undefined {
    if (key === undefined) return (this.element ??= new Shape())
    if (!this.members.has(key) && this.members.size < MOST_KEYS) {
      const shape = new Shape()
      this.members.set(key, shape)
      this.keys.push(key)
      this.shapes.push(shape)
    }
    return this.members.get(key)
  }

  covers(value: Value): boolean {
    if (!isContainer(value))
      return this.isLeaf && (value.traits?.attributes === undefined || this.covers(value.traits.attributes))
    const { tape } = value
    if (tape !== undefined) return this.coversJson(tape, value.token)
    const { children } = value
    for (let at = 0; at < children.length; at++) {
      const shape = value.type === "array" ? this.element : this.members.get(value.keys[at]!)
      if (shape === undefined ? this.members.size < MOST_KEYS : !shape.covers(children[at]!)) return false
    }
    return true
  }

  /** Reads the tape in place. Keys mostly come in the order in which they were first seen, which spares a look-up. */
  private coversJson(tape: Tape, token: number): boolean {
    const lead = leadOf(tape, token)
    if (lead !== OPEN_OBJECT && lead !== OPEN_ARRAY) return this.isLeaf
    for (let child = token + STEP, end = after(tape, token), at = 0; child < end; child = after(tape, child), at++) {
      let shape = this.element
      if (lead === OPEN_OBJECT) {
        const expected = at < this.keys.length ? this.keys[at]! : undefined
        const start = startOf(tape, child) + 1
        const isExpected = expected?.length === endOf(tape, child) - start - 1 && tape.text.startsWith(expected, start)
        shape = isExpected ? this.shapes[at] : this.members.get(stringOf(tape, child))
        child += STEP
      }
      if (shape === undefined ? this.members.size < MOST_KEYS : !shape.coversJson(tape, child)) return false
    }
    return true
  }
}
