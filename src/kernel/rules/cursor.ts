import { isRepeats } from "../value/gather.ts"
import type { Value } from "../value/value.ts"
import { parseField, type Step } from "./field.ts"

interface Thread<A> {
  readonly item: A
  readonly steps: ReadonlyArray<Step>
  readonly taken: number
}

const advance = <A>(thread: Thread<A>, key: string | number | undefined): Array<Thread<A>> => {
  const step = thread.steps[thread.taken]!
  const next = { ...thread, taken: thread.taken + 1 }
  if ("deep" in step) return step.deep === key ? [thread, next] : [thread]
  return "any" in step || step.at === key ? [next] : []
}

const isAtFirstIndex = <A>({ steps, taken }: Thread<A>): boolean => {
  const step = steps[taken]
  return step !== undefined && ("any" in step ? step.any === "index" : "at" in step && step.at === 0)
}

/**
 * A place in a value, and the items whose fields name it or may name something below it. Cursors are built on first
 * use and then looked up, so a step costs the same with five rules as with five hundred.
 */
export class Cursor<A> {
  /** The items that name exactly this place. */
  readonly here: ReadonlyArray<A>
  /** Whether a marked item names this place or may name one below. */
  readonly marked: boolean
  private readonly threads: ReadonlyArray<Thread<A>>
  private readonly named = new Map<string | number, Cursor<A> | null>()
  private other: Cursor<A> | undefined
  private single: Cursor<A> | undefined

  private constructor(
    private readonly arrived: ReadonlyArray<Thread<A>>,
    private readonly isMarked: (item: A) => boolean,
  ) {
    this.here = [...new Set(arrived.filter(({ steps, taken }) => taken === steps.length).map(({ item }) => item))]
    this.marked = arrived.some(({ item }) => isMarked(item))
    this.threads = arrived.filter(({ steps, taken }) => taken < steps.length)
    for (const { steps, taken } of this.threads) {
      const step = steps[taken]!
      if (!("any" in step)) this.named.set("at" in step ? step.at : step.deep, null)
    }
  }

  /** The cursor at the root. Each item's field must parse. */
  static of<A extends { readonly field: string }>(
    items: ReadonlyArray<A>,
    isMarked: (item: A) => boolean = () => true,
  ): Cursor<A> {
    return new Cursor(
      items.map((item) => ({ item, steps: parseField(item.field)!, taken: 0 })),
      isMarked,
    )
  }

  /** Whether no item names this place or any below it. */
  get isBare(): boolean {
    return this.arrived.length === 0
  }

  child(key: string | number): Cursor<A> {
    const known = this.named.size === 0 ? undefined : this.named.get(key)
    if (known === undefined) return (this.other ??= this.step(undefined))
    if (known !== null) return known
    const built = this.step(key)
    this.named.set(key, built)
    return built
  }

  /** For a name that may repeat and stands once: `line[*]` and `line[0]` name it as `line` does. */
  get alone(): Cursor<A> {
    return (this.single ??= this.threads.some(isAtFirstIndex)
      ? new Cursor(
          this.arrived.map((thread) => (isAtFirstIndex(thread) ? { ...thread, taken: thread.taken + 1 } : thread)),
          this.isMarked,
        )
      : this)
  }

  /** The cursor of a value's child. */
  below(parent: Value, at: number): Cursor<A> {
    const cursor = this.child(parent.stepTo(at))
    return parent.type === "object" && parent.traits?.repeats && !isRepeats(parent.children[at]) ? cursor.alone : cursor
  }

  private step(key: string | number | undefined): Cursor<A> {
    const threads = this.threads.flatMap((thread) => advance(thread, key))
    const unmoved = this.here.length === 0 && threads.length === this.threads.length
    return unmoved && threads.every((thread, at) => thread === this.threads[at])
      ? this
      : new Cursor(threads, this.isMarked)
  }
}
