import { html } from "hono/html";
import { DAY_MS } from "../../lib/dates.ts";
import { sumUsage, toUtcDay } from "../../models/usage.ts";
import type { Page } from "./ui/document.ts";
import { count, type Html, quiet, section, table } from "./ui/parts.ts";
import type { Visit } from "./visit.ts";

const DAYS = 30;
/** In per cent of the chart's height. */
const [TOP, BASE] = [12, 88];

function renderChart(days: { day: string; tokens: number }[]): Html {
  const most = Math.max(1, ...days.map(({ tokens }) => tokens));
  const width = 100 / days.length;
  const bars = days.map(({ day, tokens }, index) => {
    const height = ((BASE - TOP) * tokens) / most;
    return html`<rect x="${(index + 0.1) * width}%" width="${0.8 * width}%" y="${BASE - height}%" height="${height}%" rx="2"><title>${day}: ${count(tokens, "token")}</title></rect>`;
  });
  return html`<svg class="chart" role="img" aria-label="Tokens by day. The table below has the figures.">
    ${[TOP, BASE].map((y) => html`<line x2="100%" y1="${y}%" y2="${y}%"/>`)}${bars}
    <text y="${TOP - 3}%">${count(most, "token")}</text>
    <text y="98%">${days[0]?.day}</text><text x="100%" y="98%" text-anchor="end">${days.at(-1)?.day}</text>
  </svg>`;
}

export async function usagePage({ context }: Visit): Promise<Page> {
  const days = Array.from({ length: DAYS }, (_, index) => toUtcDay(Date.now() - (DAYS - 1 - index) * DAY_MS));
  const totals = await context.models.usageSince(days[0] ?? "");
  if (totals.length === 0) return { title: "Usage", body: quiet(`No model was called in the last ${DAYS} days.`) };
  const rows = totals.map(({ day, model, job, calls, input_tokens, output_tokens }) => [
    day,
    model,
    job,
    ...[calls, input_tokens, output_tokens].map((number) => number.toLocaleString("en")),
  ]);
  const body = html`${quiet(`${count(sumUsage(totals).tokens, "token")} in the last ${DAYS} days, which are UTC.`)}
    ${renderChart(days.map((day) => ({ day, tokens: sumUsage(totals.filter((total) => total.day === day)).tokens })))}
    ${section("By model and job", table("Usage", ["Day", "Model", "Job", "Calls", "Tokens in", "Tokens out"], rows))}`;
  return { title: "Usage", body };
}
