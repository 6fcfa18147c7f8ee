/** Every page works without it. Only the browser knows the reader's zone. */
export const SCRIPT = `
for (const time of document.querySelectorAll("time")) {
  const date = new Date(time.dateTime);
  time.title = date.toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" });
  time.textContent = date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: time.dataset.clock });
}
addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) target.form?.requestSubmit();
});
`;
