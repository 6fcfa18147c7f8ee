import { hash, randomBytes } from "node:crypto";

export const createSecret = (): string => randomBytes(32).toString("base64url");

/** The prefix lets masking know one that turns up in a text. */
export const createBearerSecret = (): string => `thl_${createSecret()}`;

/** A secret is 256 random bits, so a fast hash is enough. Comparing hashes also keeps timing from telling of it. */
export const hashSecret = (secret: string): string => hash("sha256", secret);
