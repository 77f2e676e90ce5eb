import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import { type ReactNode, useEffect, useRef } from "react";
import { useShownTheme } from "../../theme.ts";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);

interface DailyChartProps {
  label: string;
  type: "line" | "bar";
  days: string[];
  values: number[];
}

export default function DailyChart({ label, type, days, values }: DailyChartProps): ReactNode {
  const ref = useRef<HTMLCanvasElement>(null);
  const theme = useShownTheme();

  // biome-ignore lint/correctness/useExhaustiveDependencies: the theme changes the colours that are read from the styles
  useEffect(() => {
    if (!ref.current) return;
    const { color, borderColor, outlineColor, fontFamily } = getComputedStyle(ref.current);
    const ticks = { color: outlineColor, font: { family: fontFamily, size: 11 }, maxRotation: 0 };
    const fill = type === "line" ? `color-mix(in srgb, ${color} 9%, transparent)` : color;
    const chart = new Chart(ref.current, {
      type,
      data: {
        labels: days,
        datasets: [
          {
            label,
            data: values,
            borderColor: color,
            backgroundColor: fill,
            hoverBackgroundColor: fill,
            hoverBorderColor: color,
          },
        ],
      },
      options: {
        animation: false,
        locale: "en",
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        elements: { point: { radius: 0 }, line: { borderWidth: 2, fill: true }, bar: { borderRadius: 2 } },
        plugins: { tooltip: { displayColors: false } },
        scales: {
          x: { grid: { display: false }, border: { display: false }, ticks: { ...ticks, maxTicksLimit: 5 } },
          y: {
            beginAtZero: true,
            suggestedMax: 4,
            grid: { color: borderColor, drawTicks: false },
            border: { display: false },
            ticks: {
              ...ticks,
              maxTicksLimit: 4,
              precision: 0,
              padding: 8,
              format: { notation: "compact", maximumSignificantDigits: 6 },
            },
          },
        },
      },
    });
    return () => chart.destroy();
  }, [label, type, days, values, theme]);

  return <canvas ref={ref} role="img" aria-label={`${label}, day by day. The table below has the figures.`} />;
}
