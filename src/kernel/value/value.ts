import {
  after,
  endOf,
  startOf,
  unquote,
  leadOf,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  sourceOf,
  STEP,
  stringOf,
  type Tape,
} from "./json-tape.ts"

/** Besides JSON's types: bytes known only by a digest, a body that is not what its type says, and no body at all. */
export type ValueType =
  "null" | "boolean" | "number" | "string" | "array" | "object" | "opaque" | "unparseable" | "empty"

/** What a few values know beyond JSON's model. */
export interface Traits {
  /** Why it is `unparseable`. */
  readonly problem?: string
  /** For a whole text body: the finer value in which a difference is looked for, if it has one. */
  readonly detail?: () => Value
  /** For a whole body: a quicker way to read a text of its format that resembles it. Undefined where it does not. */
  readonly reread?: (other: string) => Value | undefined
  /** For a cookie: an object that is compared as well as its value, so that a rule for the value leaves HttpOnly checked. */
  readonly attributes?: Value
  /** For an array: it holds the lines of a text. */
  readonly lines?: true
  /** For an array of effects: each one's lane. Order counts only within a lane. */
  readonly lanes?: ReadonlyArray<number>
  /** For an object: its names may repeat. For an array: it holds one name's repeats. */
  readonly repeats?: true
  /** For an XML element: its children's names in document order. */
  readonly order?: ReadonlyArray<string>
}

const NOTHING: ReadonlyArray<never> = []

/**
 * The lossless value that every format is read into. Numbers keep their digits and objects keep repeated keys.
 * A JSON container is opened only when something looks inside it.
 */
export class Value {
  private constructor(
    readonly type: ValueType,
    /** A string's value; another scalar's spelling; a container's JSON source, or empty when it has none. */
    readonly text: string,
    private openedKeys: ReadonlyArray<string> | undefined,
    private openedChildren: ReadonlyArray<Value> | undefined,
    readonly traits: Traits | undefined,
    readonly tape: Tape | undefined,
    readonly token: number,
  ) {}

  static leaf(type: Exclude<ValueType, "array" | "object">, text: string, traits?: Traits): Value {
    return new Value(type, text, NOTHING, NOTHING, traits, undefined, 0)
  }

  static string(text: string): Value {
    return Value.leaf("string", text)
  }

  static array(children: ReadonlyArray<Value>, traits?: Traits): Value {
    return new Value("array", "", NOTHING, children, traits, undefined, 0)
  }

  static object(keys: ReadonlyArray<string>, children: ReadonlyArray<Value>, traits?: Traits): Value {
    return new Value("object", "", keys, children, traits, undefined, 0)
  }

  /** The JSON scalar that stands between `start` and `end`. */
  static ofScalar(text: string, start: number, end: number): Value {
    const lead = text.charCodeAt(start)
    if (lead === QUOTE) return Value.string(unquote(text, start, end))
    return Value.leaf(lead === 0x6e ? "null" : lead > 0x39 ? "boolean" : "number", text.slice(start, end))
  }

  static ofTape(tape: Tape, token: number = tape.root): Value {
    const lead = leadOf(tape, token)
    if (lead === OPEN_OBJECT)
      return new Value("object", sourceOf(tape, token), undefined, undefined, undefined, tape, token)
    if (lead === OPEN_ARRAY)
      return new Value("array", sourceOf(tape, token), NOTHING, undefined, undefined, tape, token)
    return Value.ofScalar(tape.text, startOf(tape, token), endOf(tape, token))
  }

  /** An object's keys, one for each child. */
  get keys(): ReadonlyArray<string> {
    if (this.openedKeys === undefined) this.open()
    return this.openedKeys!
  }

  get children(): ReadonlyArray<Value> {
    if (this.openedChildren === undefined) this.open()
    return this.openedChildren!
  }

  /** A container like this one, with other children. `source` is its JSON, if that is at hand. */
  withChildren(children: ReadonlyArray<Value>, source = ""): Value {
    return new Value(this.type, source, this.keys, children, this.traits, undefined, 0)
  }

  /** The first member of that name. */
  member(key: string): Value | undefined {
    return this.children[this.keys.indexOf(key)]
  }

  /** The key or index of a child. */
  stepTo(at: number): string | number {
    return this.type === "object" ? this.keys[at]! : at
  }

  private open(): void {
    const tape = this.tape!
    const keys: Array<string> = []
    const children: Array<Value> = []
    const isObject = this.type === "object"
    for (let token = this.token + STEP, end = after(tape, this.token); token < end; token = after(tape, token)) {
      if (isObject) {
        keys.push(stringOf(tape, token))
        token += STEP
      }
      children.push(Value.ofTape(tape, token))
    }
    this.openedKeys = keys
    this.openedChildren = children
  }
}

export const isContainer = (value: Value): boolean => value.type === "object" || value.type === "array"

/** A string or a number: what an id, a timestamp or an amount can be. */
export const isScalar = (value: Value): boolean => value.type === "string" || value.type === "number"

export type Member = readonly [key: string, value: Value]

export const objectOf = (members: ReadonlyArray<Member>, traits?: Traits): Value =>
  Value.object(
    members.map((member) => member[0]),
    members.map((member) => member[1]),
    traits,
  )

/** The items under each key, in order of first appearance. */
export const groupBy = <A, K>(items: Iterable<A>, keyOf: (item: A) => K): Map<K, Array<A>> => {
  const groups = new Map<K, Array<A>>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group === undefined) groups.set(key, [item])
    else group.push(item)
  }
  return groups
}

export const unparseable = (text: string, problem: string): Value => Value.leaf("unparseable", text, { problem })

/** Exact JSON on one line. */
export const toJson = (value: Value): string => {
  switch (value.type) {
    case "array":
      return `[${value.children.map(toJson).join(",")}]`
    case "object":
      return `{${value.children.map((child, at) => `${JSON.stringify(value.keys[at])}:${toJson(child)}`).join(",")}}`
    case "null":
    case "boolean":
    case "number":
      return value.text
    default:
      return JSON.stringify(value.text)
  }
}
