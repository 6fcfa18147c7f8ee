import { isIPv4 } from "node:net";

export function isLoopback(hostname: string): boolean {
  return /^(?:localhost|::1|\[::1\])$/i.test(hostname) || (isIPv4(hostname) && hostname.startsWith("127."));
}

/** Where a server may be reached from. */
export interface Exposure {
  isOnLoopback: boolean;
  publicUrl: URL | undefined;
}

/** Behind a proxy, loopback is everyone. */
export const isPrivate = ({ isOnLoopback, publicUrl }: Exposure): boolean => isOnLoopback && !publicUrl;

/** Whether a page of another site may have sent a request: by its `Origin`, or under a name that it rebound to loopback. */
export function isForeign(
  { isOnLoopback, publicUrl }: Exposure,
  host: string | undefined,
  origin: string | undefined,
): boolean {
  const addressed = /^[\w.:[\]-]+$/.test(host ?? "") ? URL.parse(`http://${host}`) : null;
  if (!addressed) return true;
  const isPublicHost = addressed.hostname === publicUrl?.hostname;
  if (isOnLoopback && !isLoopback(addressed.hostname) && !isPublicHost) return true;
  return (
    origin !== undefined &&
    origin !== publicUrl?.origin &&
    (origin !== addressed.origin || addressed.host === publicUrl?.host)
  );
}
