import { useMutation } from "@tanstack/react-query";
import type { JSX } from "react";

export function CopyButton({ text }: { text: string }): JSX.Element {
  const copy = useMutation({ mutationFn: () => navigator.clipboard.writeText(text) });
  return (
    <button className="badge" onClick={() => copy.mutate()}>
      {copy.isSuccess
        ? "Copied"
        : copy.isError
          ? "The browser forbids it; select the lines"
          : "Copy"}
    </button>
  );
}
