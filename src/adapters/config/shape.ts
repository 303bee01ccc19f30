import * as Option from "effect/Option"
import * as AST from "effect/SchemaAST"

// What a Schema of settings allows, in the words of someone who writes the configuration.

/** The forms in which a setting may be written, without `undefined`. */
const formsOf = (ast: AST.AST): Array<AST.AST> => {
  if (ast._tag === "Union") return ast.types.flatMap(formsOf)
  if (ast._tag === "Refinement" || ast._tag === "Transformation") return formsOf(ast.from)
  return ast._tag === "UndefinedKeyword" ? [] : [ast]
}

const membersOf = (ast: AST.AST): Array<AST.PropertySignature> =>
  formsOf(ast).flatMap((form) => (form._tag === "TypeLiteral" ? form.propertySignatures : []))

export const keysOf = (ast: AST.AST): Array<string> => [...new Set(membersOf(ast).map(({ name }) => String(name)))]

export const choicesOf = (ast: AST.AST): Array<string> =>
  formsOf(ast).flatMap((form) => (form._tag === "Literal" ? [String(form.literal)] : []))

/** The values of `kind` by which a union's members are told apart. */
export const kindsOf = (ast: AST.AST): Array<string> =>
  membersOf(ast).flatMap(({ name, type }) => (name === "kind" ? choicesOf(type) : []))

const inWords = (form: AST.AST): string => {
  switch (form._tag) {
    case "Literal":
      return JSON.stringify(form.literal)
    case "StringKeyword":
      return "text in quotes"
    case "BooleanKeyword":
      return "true or false"
    case "TupleType":
      return "a list in [ ]"
    case "TypeLiteral":
      return form.propertySignatures.length === 1 ? `{ ${keysOf(form)[0]}: … }` : "an object"
    default:
      return Option.getOrElse(AST.getDescriptionAnnotation(form), () => String(form))
  }
}

export const describe = (ast: AST.AST): string => [...new Set(formsOf(ast).map(inWords))].join(" or ")

/** Every setting, as the keys that lead to it. `*` stands for a name of the user's. */
export const placesOf = (ast: AST.AST, above: ReadonlyArray<string> = []): Array<ReadonlyArray<string>> =>
  formsOf(ast).flatMap((form) => {
    if (form._tag === "TupleType") return form.rest.flatMap(({ type }) => placesOf(type, [...above, "*"]))
    if (form._tag !== "TypeLiteral") return []
    return [
      ...form.propertySignatures.flatMap(({ name, type }) => {
        const place = [...above, String(name)]
        return [place, ...placesOf(type, place)]
      }),
      ...form.indexSignatures.flatMap(({ type }) => placesOf(type, [...above, "*"])),
    ]
  })
