// Preloaded into a process, so that a stand-in on loopback can play a server on another machine.
const { fetch } = globalThis;
globalThis.fetch = (url, init) => fetch(String(url).replace("//elsewhere.test:", "//127.0.0.1:"), init);
