// Colours that people with any colour vision can tell apart (Okabe and Ito), and light or dark.
import { useSyncExternalStore } from "react";

export const COLORS = {
  blue: "#0072b2",
  orange: "#e69f00",
  green: "#009e73",
  pink: "#cc79a7",
  sky: "#56b4e9",
  red: "#d53000",
  yellow: "#f0e442",
  brown: "#8c6d31",
  purple: "#6a51a3",
  grey: "#9aa3ad",
};

const SERIES = [
  COLORS.blue,
  COLORS.orange,
  COLORS.green,
  COLORS.pink,
  COLORS.sky,
  COLORS.yellow,
  COLORS.brown,
  COLORS.purple,
];

export const seriesColor = (index: number): string => SERIES[index % SERIES.length] ?? COLORS.grey;

export const inkOn = (color: string): string =>
  [COLORS.blue, COLORS.red, COLORS.brown, COLORS.purple].includes(color) ? "#fff" : "#111";

export type Theme = "light" | "dark";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();

function currentTheme(): Theme {
  return (localStorage.getItem("theme") ?? (systemIsDark.matches ? "dark" : "light")) === "dark"
    ? "dark"
    : "light";
}

function applyTheme(): void {
  document.documentElement.dataset.theme = currentTheme();
  for (const listener of listeners) listener();
}

applyTheme();
systemIsDark.addEventListener("change", applyTheme);

/** It is the reader's own choice, so it is kept in the browser and not in the link. */
export function setTheme(theme: Theme): void {
  localStorage.setItem("theme", theme);
  applyTheme();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useTheme = (): Theme => useSyncExternalStore(subscribe, currentTheme);
