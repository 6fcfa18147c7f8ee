// The build puts this in place of the SDK's own shims. They load a JSON Schema validator, a third of the SDK, which
// serves only elicitation and output schemas. We use neither.
export const { process } = globalThis;

export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error("The build leaves out the SDK's JSON Schema validator: see sdk-shims.ts");
  }
}
