import { type AnyNode, parse } from "acorn"
import { simple } from "acorn-walk"

// JetBrains' and Postman's scripts mostly keep a value of an answer in a variable. That much is read, and nothing is run.

/** A variable, and a template for what a script gives it. There is none if only running the script would tell. */
export type Assigned = readonly [name: string, template: string | undefined]

const SETTER =
  /^(?:(?:client\.global|client\.variables\.\w+|request\.variables|pm\.(?:environment|globals|variables|collectionVariables))\.set|postman\.set(?:Environment|Global)Variable)$/
const BODY = /^(?:response\.body|responseBody|pm\.response\.(?:json|text)\(\))((?:[.[][^()]*)?)$/
const HEADER = /^(?:response\.headers\.valueOf|pm\.response\.headers\.get|postman\.getResponseHeader)\(([\w-]+)\)$/
const LONGEST = 4096

/** Text with `{{references}}`, or code that is only names, members and calls. */
type Known = { readonly template: string } | { readonly code: string } | undefined

/** What a script assigns, in order. `request` names the request whose answer it sees, if it runs after one. */
export const assignedBy = (script: string, request: string | undefined): Array<Assigned> => {
  const locals = new Map<string, Known>()
  const assigned: Array<Assigned> = []
  const codeOf = (known: Known): string | undefined => (known && "code" in known ? known.code : undefined)

  const templateOf = (known: Known): string | undefined => {
    if (known === undefined || "template" in known) return known?.template
    const [path, header] = [BODY.exec(known.code)?.[1], HEADER.exec(known.code)?.[1]]
    if (request === undefined || (path ?? header) === undefined) return undefined
    return `{{${request}.response.${header ? `headers.${header}` : `body.${path ? `$${path}` : "*"}`}}}`
  }
  const joined = (pieces: ReadonlyArray<string | undefined>): Known =>
    pieces.includes(undefined) || pieces.join("").length > LONGEST ? undefined : { template: pieces.join("") }
  const member = (owner: Known, key: AnyNode, computed: boolean): Known => {
    const name = key.type === "Literal" ? String(key.value) : !computed && key.type === "Identifier" && key.name
    if (codeOf(owner) === undefined || !name) return undefined
    return {
      code: codeOf(owner) + (/^\d+$/.test(name) ? `[${name}]` : /^\w+$/.test(name) ? `.${name}` : `['${name}']`),
    }
  }

  const valueOf = (node: AnyNode | null | undefined): Known => {
    switch (node?.type) {
      case "Literal":
        return { template: String(node.value) }
      case "Identifier":
        return locals.has(node.name) ? locals.get(node.name) : { code: node.name }
      case "ChainExpression":
        return valueOf(node.expression)
      case "MemberExpression":
        return member(valueOf(node.object), node.property, node.computed)
      case "TemplateLiteral":
        return joined(
          node.quasis.flatMap(({ value, tail }, at) => [
            value.cooked ?? "",
            tail ? "" : templateOf(valueOf(node.expressions[at])),
          ]),
        )
      case "BinaryExpression": {
        const sides = [node.left, node.right]
        const joinsText = sides.some((side) => side.type === "Literal" && typeof side.value === "string")
        return node.operator === "+" && joinsText ? joined(sides.map((side) => templateOf(valueOf(side)))) : undefined
      }
      case "CallExpression": {
        const [callee, first] = [codeOf(valueOf(node.callee)), valueOf(node.arguments[0])]
        if (callee === "JSON.parse" || callee === "String") return first
        if (callee?.endsWith(".toString")) return { code: callee.slice(0, -".toString".length) }
        return callee === undefined ? undefined : { code: `${callee}(${first ? (templateOf(first) ?? "?") : ""})` }
      }
      default:
        return undefined
    }
  }
  const bind = (target: AnyNode, value: Known): void => {
    if (target.type === "Identifier") locals.set(target.name, value)
    for (const each of target.type === "ObjectPattern" ? target.properties : [])
      if (each.type === "Property") bind(each.value, member(value, each.key, each.computed))
  }

  try {
    simple(
      parse(script, { ecmaVersion: "latest", allowReturnOutsideFunction: true, allowImportExportEverywhere: true }),
      {
        VariableDeclarator: ({ id, init }) => bind(id, valueOf(init)),
        AssignmentExpression: ({ left, right, operator }) => bind(left, operator === "=" ? valueOf(right) : undefined),
        CallExpression: ({ callee, arguments: [name, value] }) => {
          if (name?.type === "Literal" && SETTER.test(codeOf(valueOf(callee)) ?? ""))
            assigned.push([String(name.value), templateOf(valueOf(value))])
        },
      },
    )
  } catch (cause) {
    // The editor could not run it either, and what needs its variables is reported.
    if (!(cause instanceof SyntaxError || cause instanceof RangeError)) throw cause
  }
  return assigned
}
